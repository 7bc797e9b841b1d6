names: [ruff]
run:
  .py: ruff check {file}
  .pyi: ruff check {file}
