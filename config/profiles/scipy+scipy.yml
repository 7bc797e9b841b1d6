builds:
  - pypi: scipy
