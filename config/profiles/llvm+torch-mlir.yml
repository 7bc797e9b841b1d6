names: [torch-mlir]
run:
  .mlir: torch-mlir-opt {file}
