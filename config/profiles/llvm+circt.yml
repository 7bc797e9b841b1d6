names: [circt]
programs: [firtool, arcilator]
builds:
  - {conda: firtool, programs: [firtool]}
  - pypi: circt
tags: ["firtool-{version}"]
run:
  .fir: firtool {file}
  .mlir: circt-opt {file}
