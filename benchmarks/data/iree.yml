# Model-labelled. Each report is retold from https://github.com/iree-org/iree/issues/ISSUE; docs/history.md has the format.
repo: iree-org/iree
url: https://github.com/iree-org/iree.git
head: "b48a5955575c"
pairs:
  - issue: 427
    reported: "3977ae61514a"
    fixes: ["cbabedf7c2cb"]
    basis: cited
    report: |
      # Lowering resnet 50 to SPIR-V crashes the compiler

      ```
      F0108 11:10:42.755136    9845 logging.cc:92] assert.h assertion failed at third_party/llvm/llvm-project/mlir/lib/IR/MLIRContext.cpp:597 in static mlir::AffineMap mlir::AffineMap::get(unsigned int, unsigned int, ArrayRef<mlir::AffineExpr>): !results.empty()
      *** Check failure stack trace: ***
          @     0x564b6a773e63  absl::logging_internal::LogMessage::DieIfFatal()
          @     0x564b6a7710d6  __assert_fail
      ```
  - issue: 5372
    reported: "8fb65cbc1595"
    fixes: ["cded7bbf5532"]
    basis: cited
    report: |
      # SwiftShader segfaults because the conversion to SPIR-V ignores a subspan's byte offset

      It happens only with Linalg on tensors. A keyword spotting model, compiled as below, crashes in `iree-run-module --driver=vulkan`.

      ```
      iree-translate --iree-mlir-to-vm-bytecode-module --iree-hal-target-backends=vulkan-spirv input.mlir -o a.vmfb -iree-flow-dispatch-linalg-on-tensors=true -iree-codegen-spirv-experimental-linalg-on-tensors=true
      ```
  - issue: 8718
    reported: "da54bfedd8f2"
    fixes: ["e6409e7b7c9f"]
    basis: cited
    report: |
      # CaptureDispatchDynamicDimsPass crashes

      The log and the input are in gists.

      ```
      iree-compile --iree-hal-target-backends=dylib-llvm-aot core-input.mlir
      ```
  - issue: 9033
    reported: "36d17d56fefc"
    fixes: ["ec0dfa46f0e2"]
    basis: cited
    report: |
      # A tiny script segfaults in `iree_hal_allocator_deallocate_buffer`

      A Python function makes a `HalDriver` for dylib-sync, calls `create_default_device`, and prints the result of `asdevicearray` on a numpy array.

      ```
      * thread #1, name = 'python', stop reason = signal SIGSEGV: invalid address (fault address: 0x0)
        * frame #0: 0x00007fffa6434ea4 binding.cpython-39-x86_64-linux-gnu.so`___lldb_unnamed_symbol859$$binding.cpython-39-x86_64-linux-gnu.so + 4
          frame #4: 0x000055555567655b python`dict_dealloc at object.c:2209
          frame #5: 0x00005555556fd333 python`subtype_dealloc at object.c:2209
          frame #6: 0x000055555567683c python`frame_dealloc at object.c:2209
      ```
  - issue: 9277
    reported: "c59155f5f6a2"
    fixes: ["3813758a474c"]
    basis: cited
    report: |
      # A second SystemContext segfaults

      With iree_runtime 20220601.156, making two `iree.runtime.SystemContext`, each with its own `iree.runtime.Config("dylib")`, kills Python with a segmentation fault.
      <!-- comment -->
      It is the second config that does it; one global config works.
      <!-- comment -->
      Calling `load_vm_flatbuffer` twice should hit it too, as that makes a `Config`.
  - issue: 10345
    reported: "7cb032c9a84b"
    fixes: ["d377acf8ed73"]
    basis: cited
    report: |
      # OPT crashes iree-compile

      I lowered OPT through torch-mlir to tm_tensor. The present iree-compile crashes on it. With an old IREE, `iree-run-module --device=local-task --entry_function=forward` prints only `EXEC @forward`, and running it from Python gives an assertion error.
  - issue: 10718
    reported: "84fc39230931"
    fixes: ["9c290dae7e9d", "2464a51606a5"]
    basis: cited
    report: |
      # f16 types make iree-compile fail for vulkan

      ```
      iree-compile: /home/user/iree/third_party/llvm-project/llvm/include/llvm/ADT/ArrayRef.h:256: const T &llvm::ArrayRef<mlir::AffineExpr>::operator[](size_t) const [T = mlir::AffineExpr]: Assertion `Index < Length && "Invalid index!"' failed.
      ```

      Compiled with `--iree-input-type=tm_tensor --iree-hal-target-backends=vulkan -iree-vulkan-target-triple=ampere-rtx3090-linux --iree-stream-resource-index-bits=64 --iree-vm-target-index-bits=64`.
  - issue: 10855
    reported: "47160b83c804"
    fixes: ["1fadf32e6202"]
    basis: cited
    report: |
      # A model fails with the inline HAL compiler

      The regular HAL compiles this model, which comes from iree-import-tflite.

      ```
      iree-compile -iree-input-type=tosa -iree-hal-target-backends=llvm-cpu -iree-execution-model=inline-dynamic model.mlir -o /tmp/model.vmfb
      F0000 00:00:1666235672.654968  108229 logging.cc:48] assert.h assertion failed at third_party/llvm/llvm-project/mlir/include/mlir/IR/UseDefLists.h:175 in mlir::IRObjectWithUseList<mlir::OpOperand>::~IRObjectWithUseList() [OperandType = mlir::OpOperand]: use_empty() && "Cannot destroy a value that still has uses!"
      *** Check failure stack trace: ***
          @     0x5557ae1ceaa4  __assert_fail
          @     0x5557adff7ff4  mlir::Block::~Block()
          @     0x5557ade129a6  mlir::detail::ConversionPatternRewriterImpl::applyRewrites()
      ```
  - issue: 11062
    reported: "ec9710497b19"
    fixes: ["11a532cb3ce7"]
    basis: inferred
    report: |
      # The iree-util-ipo pass crashes the compiler

      A tool that uses jax with the iree backend hits an assert in Block.cpp, "cannot insert arguments to blocks with predecessors". Under lldb, with `--iree-input-type=mhlo --iree-hal-target-backends=llvm-cpu`:

      ```
      Assertion failed: (use_empty() && "Cannot destroy a value that still has uses!"), function ~IRObjectWithUseList, file UseDefLists.h, line 175.
      Process 15264 stopped
      * thread #17, stop reason = hit program assert
      ```
  - issue: 12067
    reported: "6d9e156c62ac"
    fixes: ["80c5fa2d3fa5"]
    basis: cited
    report: |
      # Complex data types crash the compiler

      Many tests of the Jax suite crash hard; a graceful failure would do. One applies `stablehlo.real`, `stablehlo.imag`, `stablehlo.negate` and `stablehlo.complex` to a `tensor<2x10x5xcomplex<f32>>`.

      ```
      iree-compile --iree-hal-target-backends=cuda --iree-input-type=mhlo input.mlir
      <unknown>:0: error: invalid pointer element type: 'complex<f32>'
      iree-compile: /home/user/iree/third_party/llvm-project/mlir/include/mlir/IR/StorageUniquerSupport.h:153: static ConcreteT mlir::detail::StorageUserBase<mlir::LLVM::LLVMPointerType, mlir::Type, mlir::LLVM::detail::LLVMPointerTypeStorage
      ```
  - issue: 12078
    reported: "6d9e156c62ac"
    fixes: ["55d0ffe7ea4c"]
    basis: inferred
    report: |
      # Crash in TransposeReshapeGenericDotGeneral

      `mlir::iree_compiler::MHLO::(anonymous namespace)::TransposeReshapeGenericDotGeneral::matchAndRewrite` fails:

      ```
      const T &llvm::ArrayRef<long>::operator[](size_t) const [T = long]: Assertion `Index < Length && "Invalid index!"' failed
      ```

      The input is a jitted einsum with `stablehlo.iota`, `stablehlo.compare`, `stablehlo.broadcast_in_dim`, `stablehlo.multiply` and `stablehlo.reduce`.
  - issue: 12988
    reported: "e95f6f37fb38"
    fixes: ["d576bc90cf5d"]
    basis: cited
    report: |
      # A module that fails to load leads to a heap-use-after-free

      If an imported function's signature does not match the one registered at run time, unloading the module reads freed memory; other errors in loading probably do too. To see it, add an i32 argument to `@custom.call.sync` in the sample's MLIR but not in its C++ module, and run `custom-module-sync-run`.
  - issue: 13475
    reported: "f1efd442c8df"
    fixes: ["93d07db84222"]
    basis: cited
    report: |
      # [CPU] Enabling data tiling hits an assert

      ```
      iree-compile: iree/third_party/llvm-project/llvm/include/llvm/ADT/SmallVector.h:294: llvm::SmallVectorTemplateCommon::reference llvm::SmallVectorTemplateCommon<long>::operator[](llvm::SmallVectorTemplateCommon::size_type) [T = long]: Assertion `idx < size()' failed.
      Aborted
      ```

      The repro is not public.
  - issue: 13729
    reported: "76e36ff694ee"
    fixes: ["1357afa92aee"]
    basis: cited
    report: |
      # A sparse program crashes ScheduleAllocation

      The program, which is in a gist, gives a segmentation fault in `iree-stream-schedule-allocation`.
      <!-- comment -->
      At head I can't get that far: `stablehlo.gather` fails to legalize.
  - issue: 14398
    reported: "24295aa92d27"
    fixes: ["09685ee644d2"]
    basis: cited
    report: |
      # OPT1.3b f32 segfaults at run time with data tiling

      `iree-benchmark-module` crashes on the compiled model.
      <!-- comment -->
      With assertions on, the compiler fails first:

      ```
      iree-compile: iree/compiler/src/iree/compiler/Dialect/HAL/IR/HALTypes.cpp:139: std::optional<int32_t> mlir::iree_compiler::IREE::HAL::getEncodingTypeValue(mlir::Attribute): Assertion `!attr && "encoding types other than default not yet supported"' failed.
      Stack dump:
      0.      Program arguments: iree-compile opt-1_3b.mlir --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu-features=host --iree-flow-enable-data-tiling --iree-flow-break-dispatch=@forward:25 --iree-llvmcpu-enable-microkernels
      ```
  - issue: 16046
    reported: "6ac9b7e906cc"
    fixes: ["37e65de8d29e"]
    basis: cited
    report: |
      # Source locations in a status crash with dynamic VM modules

      With `IREE_STATUS_FEATURE_SOURCE_LOCATION`, iree-run-module crashes as it formats a failure from a dynamic module. The source file's string is no longer a valid address.

      ```
      ==396383==ERROR: AddressSanitizer: SEGV on unknown address 0x7f330fcbc35b (pc 0x560ad199ccb0 bp 0x7ffcc08d7630 sp 0x7ffcc08d6da8 T0)
      ==396383==The signal is caused by a READ memory access.
          #0 0x560ad199ccb0 in __sanitizer::internal_strlen(char const*) crtstuff.c
          #3 0x560ad1926400 in snprintf (/home/user/build/tools/iree-run-module+0x186400)
          #4 0x560ad19c64c4 in iree_status_format /home/user/iree/runtime/src/iree/base/status.c:1117:9
          #5 0x560ad19c6a12 in iree_status_to_string /home/user/iree/runtime/src/iree/base/status.c:1209:7
      ```
  - issue: 16345
    reported: "8c4c3e03ff4e"
    fixes: ["dc61fcc9d6fc"]
    basis: cited
    report: |
      # LLVM ERROR: `shape.shape_of` isn't known in this MLIRContext

      `iree.compiler.compile_str` fails on my MLIR:

      ```
      iree.compiler.tools.binaries.CompilerToolError: Error invoking IREE compiler tool iree-compile
      Error code: -6
      Diagnostics:
      LLVM ERROR: Building op `shape.shape_of` but it isn't known in this MLIRContext: the dialect may not be loaded or this operation hasn't been added by the dialect.
      ```
      <!-- comment -->
      The stack leads to https://github.com/openxla/iree/blob/8c2a3a9cb9f9bb97bc9c7d03be88bfd87e127940/compiler/plugins/input/StableHLO/stablehlo-iree/Conversion/Preprocessing/StableHLOToStableHLO.cpp#L1012-L1014 though that pass should have registered the `shape` dialect.
  - issue: 17691
    reported: "3835c8b825fe"
    fixes: ["d01fb2341c12"]
    basis: cited
    report: |
      # Fusing iree_linalg_ext.scatter hits a compiler assert

      ```
      iree-compile --iree-hal-target-backends=llvm-cpu llama_reduced.mlir -o /dev/null

      Assertion failed: idx < size(), file D:\dev\iree\third_party\llvm-project\llvm\include\llvm/ADT/SmallVector.h, line 304

      [Inline Frame] iree-compile.exe!llvm::SmallVectorTemplateCommon<mlir::AffineMap,void>::operator[](unsigned __int64) Line 304 (d:\dev\iree\third_party\llvm-project\llvm\include\llvm\ADT\SmallVector.h:304)
      [Inline Frame] iree-compile.exe!mlir::iree_compiler::IREE::LinalgExt::detail::LinalgFusionOpInterfaceTrait<mlir::iree_compiler::IREE::LinalgExt::ScatterOp>::getMatchingIndexingMap(mlir::OpOperand *) Line 200 (d:\dev\iree-build\compiler\src\iree\compiler\Dialect\LinalgExt\IR\LinalgExtInterfaces.h.inc:200)
      ```
  - issue: 17734
    reported: "1f69b857fffb"
    fixes: ["5fcdddb7c760"]
    basis: cited
    report: |
      # Failed assertion: expected input rank to equal permutation rank

      The sharktank llama model hits it with `--iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu-features=host`:

      ```
      Assertion failed: input.size() == permutation.size() && "expected input rank to equal permutation rank", file D:\dev\iree\third_party\llvm-project\mlir\include\mlir/Dialect/Utils/IndexingUtils.h, line 204
      Exception Code: 0x80000003
       #0 0x00007ff601268e95 HandleAbort D:\dev\iree\third_party\llvm-project\llvm\lib\Support\Windows\Signals.inc:425:0
       #6 0x00007ff6051bf70f mlir::applyPermutation<class llvm::SmallVector<__int64, 2>>
      ```
  - issue: 17736
    reported: "1f69b857fffb"
    fixes: ["0d2c78073ed2"]
    basis: cited
    report: |
      # The build stops at "LLVM ERROR: can't create Attribute 'mlir::iree_compiler::IREE::GPU::ComputeBitwidthsAttr'"

      ```
      iree-compile --output-format=vm-bytecode --iree-hal-target-backends=vulkan-spirv runtime/src/iree/modules/check/test/failure.mlir -o check_failure_vulkan-spirv_vulkan_failure.mlir_module.vmfb
      LLVM ERROR: can't create Attribute 'mlir::iree_compiler::IREE::GPU::ComputeBitwidthsAttr' because storage uniquer isn't initialized: the dialect was likely not loaded, or the attribute wasn't added with addAttributes<...>() in the Dialect::initialize() method.
      ```
  - issue: 18126
    reported: "4883368af623"
    fixes: ["c067270b8424"]
    basis: cited
    report: |
      # CollapseDimensionsPass crashes

      About one run in five crashes, and none with threading disabled.

      ```
      iree-compile --output-format=vm-bytecode --iree-hal-target-backends=llvm-cpu --iree-input-type=stablehlo tests/e2e/regression/softmax.mlir -o softmax.vmfb
      ```
  - issue: 19167
    reported: "60cf4ab0c3c6"
    fixes: ["b68c535ece28", "1ab3b49d9e10"]
    basis: cited
    report: |
      # The OptimizeIntArithmetic pass crashes

      The LLM integration tests of shark-ai give:

      ```
      iree-compile: /home/user/iree/third_party/llvm-project/mlir/lib/IR/Types.cpp:134: unsigned int mlir::Type::getIntOrFloatBitWidth() const: Assertion `isIntOrFloat() && "only integers and floats have a bitwidth"' failed.
      ```

      There seem to be two separate errors.
  - issue: 20038
    reported: "c246910dd647"
    fixes: ["d6da2524509e"]
    basis: cited
    report: |
      # Llama 8b FP8 stops compiling once the attention output goes into a linear layer

      The model compiles up to the `flatten` of `attn_output`, but not with the LinearLayer after it. The flags are `--iree-hip-target=gfx942 --iree-hal-target-device=hip`.

      ```
      iree-compile: iree/third_party/llvm-project/llvm/include/llvm/ADT/SmallVector.h:291: llvm::SmallVectorTemplateCommon::reference llvm::SmallVectorTemplateCommon<long>::operator[](llvm::SmallVectorTemplateCommon::size_type) [T = long]: Assertion `idx < size()' failed.
      0  libIREECompiler.so 0x00007af5c0836477 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 39
      ```
  - issue: 20206
    reported: "295cfe235911"
    fixes: ["ddce57784f81"]
    basis: cited
    report: |
      # The HoistIntoGlobals pass hits an assertion

      We met it in sdxl, and have no small repro. A branch has a change for it that has not reached main.
  - issue: 20283
    reported: "afe7c984f727"
    fixes: ["018f55248e8c"]
    basis: cited
    report: |
      # ConvertToHALPass does not find a converted HAL executable entry point

      ```
      #42 0x00007f0277889410 mlir::iree_compiler::embed::(anonymous namespace)::Invocation::runPipeline(iree_compiler_pipeline_t) /home/user/iree/compiler/src/iree/compiler/API/Internal/CompilerDriver.cpp:1033:7
      #43 0x00007f0277889410 ireeCompilerInvocationPipeline /home/user/iree/compiler/src/iree/compiler/API/Internal/CompilerDriver.cpp:1472:23
      #45 0x00007f0277a7abb1 mlir::iree_compiler::runIreecMain(int, char**) /home/user/iree/compiler/src/iree/compiler/Tools/iree_compile_lib.cc:0:10
      Segmentation fault      (core dumped) iree-compile model.mlir --iree-input-type=auto -o=model.vmfb --mlir-print-debuginfo
      ```
  - issue: 20982
    reported: "09f9706f5465"
    fixes: []
    basis: open
    report: |
      # A util.call is destroyed but still has uses

      I plug a topk hip kernel in through a transform spec. `iree-opt repro.mlir --iree-util-ipo` then fails:

      ```
      error: 'util.call' op operation destroyed but still has uses
      ```

      Applying the registered pass "inline" in `@__transform_main` avoids it.
  - issue: 21278
    reported: "5791cf50c5e1"
    fixes: ["b50d76235270"]
    basis: inferred
    report: |
      # Failed assertion: expected the same aType and bType

      A model for several hip devices gives this, with no stack trace. As far as I can see each of its matmuls has one datatype throughout.

      ```
      iree-compile: iree/compiler/src/iree/compiler/Codegen/Dialect/GPU/TargetUtils/ConfigUtils.cpp:199: std::optional<GPUMMASchedule> mlir::iree_compiler::IREE::GPU::getMmaScheduleFromProblemAndTarget(IREE::GPU::TargetAttr, mlir::iree_compiler::GPUMatmulShapeType, bool, bool, bool, bool): Assertion `problem.aType == problem.bType && "expected the same aType and bType."' failed.
      ```
  - issue: 21286
    reported: "a96f886a11e6"
    fixes: []
    basis: open
    report: |
      # ConstEval's InitializationAnalysis asserts

      Some models give:

      ```
      iree-compile: iree/compiler/src/iree/compiler/ConstEval/JitGlobals.cpp:167: void mlir::iree_compiler::ConstEval::{anonymous}::InitializationAnalysis::run(mlir::Operation*, mlir::SymbolTable&, const mlir::iree_compiler::IREE::Util::ConstExprAnalysis&): Assertion `timeline.empty() && "out-of-order global store"' failed.
      Stack dump:
      0.      Program arguments: iree-compile --iree-opt-const-eval=true --iree-hal-target-device=vulkan --iree-vulkan-target=sm_75 -o /dev/null model3.mlir
      ```
  - issue: 22230
    reported: "f4d7e7c0d1d0"
    fixes: ["c6aee4a71e3a"]
    basis: cited
    report: |
      # stablehlo with a 1D dense_resource as a bias does not compile

      iree-compile aborts.
      <!-- comment -->
      ```
      #54 0x00007f452c34baa0 mlir::iree_compiler::embed::(anonymous namespace)::Invocation::runPipeline(iree_compiler_pipeline_t) /home/user/iree/compiler/src/iree/compiler/API/Internal/CompilerDriver.cpp:1035:7
      #55 0x00007f452c34baa0 ireeCompilerInvocationPipeline /home/user/iree/compiler/src/iree/compiler/API/Internal/CompilerDriver.cpp:1474:23
      Aborted (core dumped)
      ```
  - issue: 22960
    reported: "87f1f436f3c8"
    fixes: ["b71b345821ff"]
    basis: cited
    report: |
      # A fence that is a block argument crashes the verifier of hal.device.queue.dealloca

      The crash comes as the input is verified.
  - issue: 22961
    reported: "87f1f436f3c8"
    fixes: ["836d380f6b0d"]
    basis: cited
    report: |
      # Stream::AsyncFuncOp::build asserts on mismatched argument attributes

      `ConvertToStream` fails on a `flow.func` without a body that has several inputs and result attributes.

      ```
      iree-opt: iree/compiler/src/iree/compiler/Dialect/Stream/IR/StreamOps.cpp:2931: static void mlir::iree_compiler::IREE::Stream::AsyncFuncOp::build(mlir::OpBuilder &, mlir::OperationState &, llvm::StringRef, mlir::FunctionType, mlir::ArrayAttr, ArrayRef<mlir::DictionaryAttr>, ArrayRef<mlir::DictionaryAttr>): Assertion `type.getNumInputs() == argAttrs.size()' failed.
      Stack dump:
      0.      Program arguments: iree-opt --iree-stream-transformation-pipeline test.mlir
      ```
  - issue: 22965
    reported: "87f1f436f3c8"
    fixes: ["7553f058e042"]
    basis: cited
    report: |
      # MapScatterOp::verify asserts if the region's block has no terminator

      iree-opt aborts on an `iree_linalg_ext.map_scatter` of two `tensor.empty` values whose block holds an `arith.constant`.

      ```
      #61 0x00007fab0eca583a ireeOptMainFromCL(int, char**, llvm::StringRef, mlir::DialectRegistry&) /workdir/iree/compiler/src/iree/compiler/API/Internal/IREEOptToolEntryPoint.cpp:147:7
      #62 0x00007fab0eca583a ireeOptRunMain /workdir/iree/compiler/src/iree/compiler/API/Internal/IREEOptToolEntryPoint.cpp:170:14
      Aborted (core dumped)
      ```
  - issue: 22966
    reported: "87f1f436f3c8"
    fixes: ["6cd6e6112859"]
    basis: cited
    report: |
      # Constant folding of vm.cast.ui64.f64 asserts in FloatAttr::get

      ```
      #46 0x00007f9fcb095814 performActions(llvm::raw_ostream&, std::shared_ptr<llvm::SourceMgr> const&, mlir::MLIRContext*, mlir::MlirOptMainConfig const&) /workdir/iree/third_party/llvm-project/mlir/lib/Tools/mlir-opt/MlirOptMain.cpp:591:7
      ```
  - issue: 22967
    reported: "87f1f436f3c8"
    fixes: ["b582abce6fb8"]
    basis: cited
    report: |
      # The Util::FuncOp printer asserts on a tied_operands index that is out of bounds

      Printing a `util.func` with an invalid `tied_operands` attribute crashes:

      ```
      iree-opt: iree/third_party/llvm-project/llvm/include/llvm/ADT/ArrayRef.h:248: const T &llvm::ArrayRef<mlir::Attribute>::operator[](size_t) const [T = mlir::Attribute]: Assertion `Index < Length && "Invalid index!"' failed.
      Stack dump:
      0.      Program arguments: iree-opt test.mlir
      ```
  - issue: 22969
    reported: "87f1f436f3c8"
    fixes: ["c0885eea371f"]
    basis: cited
    report: |
      # Zero-extent tensors assert in DialectConversion as StableHLO is converted to IREE input

      ```
      #45 0x00007f32ba633f42 mlir::applyPartialConversion(mlir::Operation*, mlir::ConversionTarget const&, mlir::FrozenRewritePatternSet const&, mlir::ConversionConfig) /workdir/iree/third_party/llvm-project/mlir/lib/Transforms/Utils/DialectConversion.cpp:4190:10
      #46 0x00007f32a7e6f184 mlir::iree_compiler::stablehlo::(anonymous namespace)::ConvertStableHloToIreeInputDialects::runOnOperation() /workdir/iree/compiler/plugins/input/StableHLO/Conversion/StableHLOToIREEInputDialects.cpp:614:16
      ```
  - issue: 22970
    reported: "87f1f436f3c8"
    fixes: ["34d2446a50a9"]
    basis: cited
    report: |
      # Conversion to the Stream dialect asserts if a flow.executable.export has results

      The export holds a `flow.return` with values.

      ```
      iree-opt: iree/compiler/src/iree/compiler/Dialect/Stream/Conversion/FlowToStream/Patterns.cpp:1134: virtual llvm::LogicalResult mlir::iree_compiler::(anonymous namespace)::ConvertExecutableOp::matchAndRewrite(IREE::Flow::ExecutableOp, mlir::OpConversionPattern<mlir::iree_compiler::IREE::Flow::ExecutableOp>::OpAdaptor, mlir::ConversionPatternRewriter &) const: Assertion `funcOp.getNumResults() == 0 && "flow dispatches have no results"' failed.
      Stack dump:
      0.      Program arguments: iree-opt --iree-stream-transformation-pipeline test.mlir
      ```
  - issue: 22971
    reported: "87f1f436f3c8"
    fixes: ["7aa7be5fd3f2"]
    basis: cited
    report: |
      # An empty function region corrupts memory in the LiftCFGToSCF pass

      It may be reading the block list of a function without a body.

      ```
      Stack dump:
      0.      Program arguments: iree-opt --iree-util-lift-cfg-to-scf test.mlir
       #1 0x00007fd265e40828 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) /workdir/iree/third_party/llvm-project/llvm/lib/Support/Unix/Signals.inc:842:13
       #4 0x00007fd23ff56520 (/lib/x86_64-linux-gnu/libc.so.6+0x42520)
       #5 0x00007fd267b7d272 llvm::ilist_sentinel<llvm::ilist_detail::node_options<mlir::Block, false, false, void, false, void> >::empty() const
      ```
  - issue: 23040
    reported: "9c5e3114f9cf"
    fixes: ["b50d76235270"]
    basis: cited
    report: |
      # [Codegen][AMDGPU] A mixed precision matmul crashes the compiler

      With one fp32 and one bf16 operand, `LLVMGPUSelectLoweringStrategyPass` fails:

      ```
      iree-compile: iree/compiler/src/iree/compiler/Codegen/Dialect/GPU/TargetUtils/ConfigUtils.cpp:378: std::optional<GPUMMASchedule> mlir::iree_compiler::IREE::GPU::getMmaScheduleFromProblemAndTarget(IREE::GPU::TargetAttr, GPUMatmulShapeType, bool, bool, bool, bool, bool, bool, int64_t): Assertion `problem.aType == problem.bType && "expected the same aType and bType."' failed.
      ```
  - issue: 23741
    reported: "28ee31a5069c"
    fixes: ["bd2e8ed7866d"]
    basis: cited
    report: |
      # bf16 1x1 convolutions for gfx950 crash iree-compile in ROCDLLoadToTransposeLoad

      With split-reduction on and the rocm backend, it fails with `dyn_cast on a non-existent value`. The input is a `linalg.fill` and a `linalg.generic` with `arith.extf`, `arith.mulf` and `arith.addf`, on a `tensor<2x1x1x896xbf16>`.
  - issue: 24051
    reported: "f02ed7d44119"
    fixes: ["192602f8a768"]
    basis: cited
    report: |
      # iree_linalg_ext.attention with broadcasting crashes iree-compile

      ```
      iree-compile input.mlir --iree-hal-target-backends=rocm --iree-rocm-target=gfx942 --iree-input-type=torch -o /dev/null
       #0 0x00007fec96d22308 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) Signals.cpp:0:0
       #3 0x00007fec91442520 (/lib/x86_64-linux-gnu/libc.so.6+0x42520)
       #4 0x00007fec9cf6403d mlir::dispatchIndexOpFoldResult(mlir::OpFoldResult, llvm::SmallVectorImpl<mlir::Value>&, llvm::SmallVectorImpl<long>&) StaticValueUtils.cpp:0:0
       #5 0x00007fec98ba50e0 mlir::iree_compiler::(anonymous namespace)::TileAndDistributeToWorkgroupsUsingForallOpPass::runOnOperation() TileDispatchUsingForall.cpp:0:0
       #6 0x00007fec9742cc61 mlir::detail::OpToOpPassAdaptor::run(mlir::Pass*, mlir::Operation*, mlir::AnalysisManager, bool, unsigned int) Pass.cpp:0:0
      ```
  - issue: 24074
    reported: "8b3642242c19"
    fixes: ["f2b08972582a"]
    basis: cited
    report: |
      # The `--debug` flag crashes `iree-compile`

      Even `samples/models/simple_abs.mlir` does it, with `--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu`:

      ```
      [pass-manager Pass.cpp:501 2] Initializing pass 'LLVMCPULowerExecutableTargetPass'
      [pass-manager Pass.cpp:522 1] Pass manager initialization completed successfully: func.func(iree-llvmcpu-lower-executable-target{cpu-options=unknown data value for option
      UNREACHABLE executed at iree/third_party/llvm-project/mlir/include/mlir/Pass/PassOptions.h:165!
      ```
  - issue: 24213
    reported: "00dc51c9bf14"
    fixes: ["0c7391de28a5"]
    basis: cited
    report: |
      # [SDPA] head_dim=1 aborts iree-compile for rocm/gfx942

      ```
      iree-compile: ../third_party/llvm-project/llvm/include/llvm/ADT/ArrayRef.h:152: const T &llvm::ArrayRef<long>::back() const [T = long]: Assertion `!empty()' failed.
      Stack dump:
      0.      Program arguments: iree-compile sdpa_head_dim_1.mlir --iree-hal-target-backends=rocm --iree-rocm-target=mi300x -o out.vmfb
      ```
  - issue: 24385
    reported: "b63db901bf90"
    fixes: ["8d85f007f956"]
    cause: "d097bad562a7"
    basis: cited
    report: |
      # DispatchWorkgroupsOp::getResultAccess crashes if every result is tied to one input operand

      A private model gives a SIGSEGV; bisection says that it began with d097bad562. The code involved is Dialect/Flow/IR and Dialect/Util/IR/ClosureOpUtils.
  - issue: 24624
    reported: "ac077d881529"
    fixes: ["a33726400ea0"]
    basis: cited
    report: |
      # [iree-compile] A named linalg contraction on memref operands gives a SIGSEGV in RaiseSpecialOpsPass

      IREE wants tensor semantics, so a `linalg.matmul` of `memref` operands may be invalid, but it should get a diagnostic.

      ```
      Stack dump:
      0.      Program arguments: iree-compile --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-disable-distribution=true test_memref.mlir -o test_memref.vmfb
       #0 0x000000011bb66aa0 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/opt/homebrew/lib/python3.14/site-packages/iree/compiler/_mlir_libs/libIREECompiler.dylib+0x931aaa0)
      ```
  - issue: 24673
    reported: "2ce6926916ed"
    fixes: ["38afe0ad63d3"]
    basis: cited
    report: |
      # Complex tensors crash `iree-reduce`

      ```
      iree-reduce ./interesting.sh ./complex_repro.mlir -o reduced.mlir
      ```

      3.11 does it too.
  - issue: 24722
    reported: "9c7d2ae876b3"
    fixes: ["175f034ac0c9"]
    basis: cited
    report: |
      # `scf.while` asserts in the stream affinity analysis

      The loop carries two values through its "before" region, but `scf.condition` forwards one, so the op has one result. The analysis maps each operand of `scf.yield` to the result of that number.

      ```
      iree-compile: iree/third_party/llvm-project/mlir/include/mlir/IR/Operation.h:1042: detail::OpResultImpl *mlir::Operation::getOpResultImpl(unsigned int): Assertion `resultNumber < getNumResults() && "Result number is out of range for operation"' failed
      ```
  - issue: 24775
    reported: "01d3cd5c9624"
    fixes: []
    basis: open
    report: |
      # A top-level `scf.forall` segfaults `iree-compile`

      The loop has `shared_outs` and ends in a `tensor.parallel_insert_slice`. A debug build asserts in `AffinityAnalysis`, during the `stream-clone-to-consumers` pass: `!empty()` in `OperandRange::getBeginOperandIndex()`, in `iree/third_party/llvm-project/mlir/lib/IR/OperationSupport.cpp`.
