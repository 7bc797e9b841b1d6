names: [iree]
programs: [iree-*]
builds:
  - pypi: [iree-base-compiler, iree-compiler]
tags: ["v{version}", "iree-{version}", "candidate-{version}"]
submodules:
  third_party/llvm-project: llvm/llvm-project
renames:
  - {old: '(?<!\S)--?hal-target-backends', new: -iree-hal-target-backends}
  - {old: '(?<![\w.])(?:builtin\.)?func (?=(?:private |public )?@)', new: 'func.func ', where: files}
  - {old: '(?<=backends=)dylib(?:-llvm-aot)?\b', new: llvm-cpu}
  - {old: '(?<=-)iree-llvm-', new: iree-llvmcpu-}
run:
  .mlir: iree-compile --iree-hal-target-backends=llvm-cpu {file} -o /dev/null
skip_frames:
  - '^iree_(?:abort|status_abort)$'
  - /third_party/flatcc/
