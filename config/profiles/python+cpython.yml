names: [cpython, python]
builds:
  - conda: python
