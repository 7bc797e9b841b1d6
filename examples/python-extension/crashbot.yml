# A Python extension. $PREFIX is a virtual environment of the reporter's Python; `python:` would fix one.
builds:
  - source: uv pip install --no-build-isolation .
    compiler_flags: -g -O0 -UNDEBUG
    requirements: [setuptools]
