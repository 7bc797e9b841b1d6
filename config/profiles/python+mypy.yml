names: [mypy]
programs: [dmypy, stubgen, stubtest]
builds:
  - pypi: mypy
run:
  .py: mypy --show-traceback {file}
  .pyi: mypy --show-traceback {file}
trace_flags: {mypy: --show-traceback}
