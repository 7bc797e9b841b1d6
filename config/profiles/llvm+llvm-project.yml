names: [llvm, mlir, clang]
programs: [mlir-*, llvm-*, clang*, opt, llc, lli, lld, ld.lld, flang*]
builds:
  - conda: mlir
tags: ["llvmorg-{version}"]
run:
  .mlir: mlir-opt {file}
  .ll: llc {file}
  .c: clang -c {file}
  .cpp: clang++ -c {file}
skip_frames:
  - '^llvm::(?:Value|Type|User|Use|APInt|EVT|MVT|SDValue|SDNode)::(?:get|is|has)'
  - '^clang::(?:QualType|Type|Decl|Stmt)::(?:get|is|has|castAs|operator)'
