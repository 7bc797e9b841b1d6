builds:
  - pypi: shapely
