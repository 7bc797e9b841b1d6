builds:
  - pypi: pandas
