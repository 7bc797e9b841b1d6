builds:
  - pypi: numba
