names: [llvm, mlir, clang]
programs: [mlir-*, llvm-*, clang*, opt, llc, lli, lld, ld.lld, lldb, flang*,
  clang-cl, clang-format, clang-tidy, flang-new]  # one that is named in full also names the version
builds:
  - {conda: mlir, programs: [mlir-*]}
  - {conda: clangxx, programs: [clang, clang++, "clang-[0-9]*", "clang++-[0-9]*", clang-cl], requirements: [llvm-tools]}
  - {conda: clang-format, programs: [clang-format, "clang-format-[0-9]*"], requirements: [llvm-tools]}
  - {conda: clang-tools, programs: [clang-tidy, "clang-tidy-[0-9]*", clangd, clang-check, clang-query], requirements: [llvm-tools]}
  - {conda: flang, programs: [flang*], requirements: [llvm-tools]}
  - {conda: lld, programs: [lld, ld.lld, ld64.lld, lld-link, wasm-ld], requirements: [llvm-tools]}
  - {conda: llvm-tools, programs: [opt, llc, lli, llvm-*]}
tags: ["llvmorg-{version}"]
run:
  .mlir: mlir-opt {file}
  .ll: llc {file}
  .c: clang -c {file}
  .cpp: clang++ -c {file}
skip_frames:
  - '^llvm::(?:Value|Type|User|Use|APInt|EVT|MVT|SDValue|SDNode)::(?:get|is|has)'
  - '^clang::(?:QualType|Type|Decl|Stmt)::(?:get|is|has|castAs|operator)'
