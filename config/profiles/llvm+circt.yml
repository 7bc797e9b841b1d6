names: [circt]
programs: [firtool, arcilator]
run:
  .fir: firtool {file}
  .mlir: circt-opt {file}
