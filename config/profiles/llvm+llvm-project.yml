names: [llvm, mlir, clang]
programs: [mlir-*, llvm-*, clang*, opt, llc, lli, lld, ld.lld, flang*]
builds:
  - conda: mlir
tags: ["llvmorg-{version}"]
