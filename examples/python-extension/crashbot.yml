# A Python extension. $PREFIX is a virtual environment of the reporter's Python; `python:` would fix one.
builds:
  - source: CFLAGS="-g -O0 $CFLAGS" uv pip install --no-build-isolation .
    requirements: [setuptools]
