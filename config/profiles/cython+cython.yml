names: [cython]
programs: [cythonize]
builds:
  - pypi: cython
run:
  .pyx: cython {file}
  .py: cython {file}
