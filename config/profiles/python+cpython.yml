names: [cpython, python]
