builds:
  - pypi: h5py
