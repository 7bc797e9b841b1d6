names: [circt]
programs: [firtool, arcilator]
builds:
  - pypi: circt
tags: ["firtool-{version}"]
run:
  .fir: firtool {file}
  .mlir: circt-opt {file}
