names: [ruff]
programs: [ruff]
builds:
  - pypi: ruff
run:
  .py: ruff check {file}
  .pyi: ruff check {file}
