names: [cython]
programs: [cythonize]
run:
  .pyx: cython {file}
  .py: cython {file}
