names: [torch-mlir]
programs: [torch-mlir-*]
builds:
  - pypi: torch-mlir
run:
  .mlir: torch-mlir-opt {file}
