# Model-labelled. Each report is retold from https://github.com/apache/tvm/issues/ISSUE; docs/history.md has the format.
repo: apache/tvm
url: https://github.com/apache/tvm.git
head: "5d4dc8721307"
pairs:
  - issue: 6410
    reported: "3004285bebdf"
    fixes: ["82c1c73acd2e"]
    basis: cited
    report: |
      # ConvertLayout to NHWC raises AttributeError

      `relay.transform.ConvertLayout` with `{'nn.conv2d': ['NHWC', 'default']}` fails on resnet50-v2-7.onnx, imported with `relay.frontend.from_onnx`:

      ```
      AttributeError: <class 'tvm.relay.expr.TupleGetItem'> has no attribute shape
      ```

      The test for depthwise convolutions reads `shape`, which some imported models lack: https://github.com/apache/incubator-tvm/blob/4b48d89c79a72f7799606e845bdb1ed938baa115/python/tvm/relay/op/nn/_nn.py#L158-L164
  - issue: 6608
    reported: "2cfbd093be04"
    fixes: ["7e671cbf7289"]
    basis: cited
    report: |
      # Type checking stops early at CHECK(data != nullptr)

      Importing an int8 TFLite efficientnet-b0 ends at a `qnn.requantize`:

      ```
      an internal invariant was violated while typechecking your program [17:21:40] /home/user/incubator-tvm/src/relay/qnn/op/requantize.cc:261: Check failed: data != nullptr
      ```

      Other type relations have the same check. They could return false, so that the type checker goes on.
  - issue: 10324
    reported: "a713356e783f"
    fixes: ["221329f8801d"]
    basis: pull-request
    report: |
      # [Bug][VM] Any network segfaults at opt level 0

      Compiling for the VM at opt level 0 dies in the ManifestAlloc pass. It needs ToANormalForm, which runs only from level 1, so there is no let scope and `scopes_` is empty at https://github.com/apache/tvm/blob/a713356e783fdeb06894f7170295ad18fb4d3a8e/src/relay/transforms/memory_alloc.cc#L75

      ```
      Thread 1 "python" received signal SIGSEGV, Segmentation fault.
      0x00007fffcccaa9fe in tvm::relay::LetList::Push (this=0xffffffffffffffe0, pv=..., expr=...)
          at ../src/relay/transforms/let_list.h:67
      67          ICHECK(!used_);
      ```
  - issue: 14868
    reported: "e812a219f6d0"
    fixes: ["7fd4704003de"]
    basis: thread
    report: |
      # [Bug][Relay] Keras frontend: a SimpleRNN crashes in shape checking

      A Keras model with a `SimpleRNN` layer crashes when its shapes are checked.
      <!-- comment -->
      `keras.layers.GRU` does the same.
      <!-- comment -->
      I suspect the last `reshape`, with `newshape=[1, 2]`: https://github.com/apache/tvm/blob/main/python/tvm/relay/frontend/keras.py#L1045-L1046
  - issue: 16191
    reported: "d6015c564399"
    fixes: ["8680c39c33b4"]
    basis: inferred
    report: |
      # [Bug] A module with R.call_tir segfaults MergeCompositeFunctions

      `transform.MergeCompositeFunctions()(mod)` gives a segmentation fault once the module has an `R.call_tir`. It happens in src/relax/transform/merge_composite_functions.cc, in `UpdateGroupDependencies`, where `FindRoot` is called on `memo_[arg]`.

      Ubuntu 22.04, the unity branch.
  - issue: 17120
    reported: "63f9cd6523bd"
    fixes: ["8680c39c33b4"]
    basis: cited
    report: |
      # [Relax][Bug] The MergeCompositeFunctions transform segfaults

      ```
      Segmentation fault (core dumped)
      ```

      The module has a private `T.prim_func` for relu, and private Relax functions for `R.nn.gelu` and `R.nn.relu` with the attributes `Composite` (`compiler_A.gelu`, `compiler_A.relu`) and `Primitive`.

      TVM 0.17.dev0, Ubuntu 20.04.
  - issue: 17183
    reported: "3c7adfb1f701"
    fixes: ["929b8f49ac73"]
    basis: inferred
    report: |
      # [Bug] The Relax PyTorch frontend can't import torch.permute

      A module that calls `torch.permute(x, (0, 2, 3, 1))`, traced with `torch.fx.symbolic_trace`, fails in `from_fx`:

      ```
      TVMError: In function relax.op.permute_dims(0: RelayExpr, 1: Array) -> RelayExpr: error while converting argument 1: [12:21:18] /home/user/tvm/include/tvm/runtime/packed_func.h:2056: InternalError: Check failed: (!checked_type.defined()) is false: Expected Array[IntImm], but got Array[index 0: Array]
      ```

      PyTorch 2.3.1.
  - issue: 17200
    reported: "08d75197e103"
    fixes: ["b06df8464ebd"]
    basis: cited
    report: |
      # [Bug] [Relax] Check failed: (*it).second == var

      A `Sequential` of two `LiftTransformParams` passes crashes:

      ```
      Traceback (most recent call last):
        File "/home/user/check.py", line 35, in <module>
        File "/software/tvm/python/tvm/ir/transform.py", line 238, in __call__
          return _ffi_transform_api.RunPass(self, mod)
        File "/software/tvm/python/tvm/_ffi/_ctypes/packed_func.py", line 239, in __call__
          raise_last_ffi_error()
        File "/software/tvm/python/tvm/_ffi/base.py", line 481, in raise_last_ffi_error
          raise py_err
      tvm.error.InternalError: Traceback (most recent call last):
      ```
  - issue: 17370
    reported: "751467e98d0f"
    fixes: ["ff8e41644fde"]
    basis: inferred
    report: |
      # [Bug] A mistyped tensor shape with Relax R.astype ends in a segmentation fault

      In a Relax script, annotating the result of `R.astype` with the shape `(1)` where `(1,)` was meant prints an error and then crashes:

      ```
      error: object of type 'int' has no len()
       --> seg_bug.py:14:17
      Segmentation fault (core dumped)
      ```

      With the comma the script runs.
  - issue: 17388
    reported: "a24204640efe"
    fixes: ["7fe876007683"]
    basis: cited
    report: |
      # [Bug] [tir] additional_info.size() == new_size (34 vs. 33) fails in tir.LowerIntrin

      The build aborts. The end of the trace:

      ```
        302: tvm::transform::SequentialNode::operator()(tvm::IRModule, tvm::transform::PassContext const&) const
        304: tvm::transform::Pass::operator()(tvm::IRModule) const
        305: tvm::ApplyPasses(tvm::IRModule, tvm::transform::Sequential)
        306: tvm::SplitMixedModule(tvm::IRModule, tvm::Target const&, tvm::Target const&)

      Aborted (core dumped)
      ```
  - issue: 17392
    reported: "a24204640efe"
    fixes: ["b2c58ef122e4"]
    basis: cited
    report: |
      # [Bug] T.match_buffer of a scalar element: int64 and int32 don't match

      A TIR module that matches one element of an already matched buffer, with the shape `()`, does not build. Assigning to the element directly works.

      ```
      File "/software/tvm/src/tir/transforms/lower_match_buffer.cc", line 222
      TVMError: Check failed: arg.dtype() == value.dtype() (int64 vs. int32) : The data type mismatched: int64 vs. int32
      ```
  - issue: 17798
    reported: "2c80e5c7a4d8"
    fixes: ["982615012a2d"]
    basis: cited
    report: |
      # [Bug] An invalid pointer is dereferenced through VerifyStream::Verify

      In `very_well_formed.cc`, the message about multiple nested definitions of a variable evaluates `it->second` even where `it` is `currently_defined_.end()`. I hit it by exporting a small MLP of `nn.Linear` and `nn.ReLU` with `export_tvm` and running a Relax pipeline on it.

      Windows 11, MSVC 19.43, LLVM 15.
  - issue: 17873
    reported: "2ca6ec8a5d1c"
    fixes: ["446bd2dbf0f4"]
    basis: cited
    report: |
      # [Bug] [CUDA] A valid model fails in the DefaultGPUSchedule pass

      ```
      ValueError: Check failed: (sref->parent != nullptr) is false: Cannot add loops on top of the root block
      ```
      <!-- comment -->
      The newest development version has it too.
  - issue: 17876
    reported: "2ca6ec8a5d1c"
    fixes: []
    basis: open
    report: |
      # [Bug] The default relax pipeline crashes at opt_level=1: Check failed: (slot->value_computed) is false

      onnxruntime runs my model. In TVM I import it with `from_onnx(..., keep_params_in_input=True)`, apply `DecomposeOpsForInference` and `LegalizeOps`, and compile with the default pipeline. At opt_level=0 that works; at 1:

      ```
      InternalError: Check failed: (slot->value_computed) is false
      ```
  - issue: 17934
    reported: "1f8103e20315"
    fixes: ["0a0dd3162bf4"]
    basis: cited
    report: |
      # [Bug] [MetaSchedule] ScheduleError: (not rendered) from parallel_for_dynamic

      Tuning `topi.nn.pool_grad` with `ms.tir_integration.tune_tir` for `llvm --num-cores=16`, one trial, fails right after the task is picked:

      ```
      2025-05-09 18:24:16 [INFO] [task_scheduler.cc:159] Initializing Task #0: "main"
      2025-05-09 18:24:18 [INFO] [task_scheduler.cc:180] TaskScheduler picks Task #0: "main"
      Traceback (most recent call last):
        File "/home/user/bugs/topi.nn.pool_grad_0.py", line 11, in <module>
      ```
  - issue: 17944
    reported: "9c77baf77ed6"
    fixes: ["46f41ce13d23"]
    basis: inferred
    report: |
      # [Bug] Building gives TVMError: unknown intrinsic Op(tir.acos)

      ```
        12: tvm::codegen::CodeGenCPU::CreateComputeScope(tvm::tir::AttrStmtNode const*)
              at /home/user/tvm/src/target/llvm/codegen_cpu.cc:578
        11: tvm::codegen::CodeGenCPU::VisitStmt_(tvm::tir::ForNode const*)
              at /home/user/tvm/src/target/llvm/codegen_cpu.cc:1139
        10: tvm::codegen::CodeGenLLVM::VisitStmt_(tvm::tir::ForNode const*)
              at /home/user/tvm/src/target/llvm/codegen_llvm.cc:1989
        9: tvm::codegen::CodeGenLLVM::CreateSerialFor(llvm::Value*, llvm::Value*, llvm::Value*, tvm::tir::Var const&, tvm::tir::Stmt const&)
              at /home/user/tvm/src/target/llvm/codegen_llvm.cc:873
      ```
  - issue: 17966
    reported: "beca091e3694"
    fixes: ["196b694d6886"]
    basis: inferred
    report: |
      # [Bug] [FRONTEND][ONNX] LayerNormalization can't be converted: Check failed: (n.defined()) is false: Found null pointer node while traversing AST

      ```
      Error converting operator LayerNormalization, with inputs: [X, scale]
      Traceback (most recent call last):
        File "/home/user/test.py", line 30, in main
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3692, in from_onnx
          return g.from_onnx(graph, opset)
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3323, in from_onnx
          self._construct_nodes(graph)
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3503, in _construct_nodes
          raise err
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3500, in _construct_nodes
      ```
  - issue: 17967
    reported: "beca091e3694"
    fixes: ["68dd534a0ab5"]
    basis: inferred
    report: |
      # [Bug][TOPI] InternalError on building: unknown intrinsic Op(tir.asinh)

      ```
        28: tvm::codegen::CodeGenLLVM::VisitStmt_(tvm::tir::AssertStmtNode const*)
              at /home/user/tvm/src/target/llvm/codegen_llvm.cc:2125
        27: tvm::codegen::CodeGenCPU::VisitStmt_(tvm::tir::AssertStmtNode const*)
              at /home/user/tvm/src/target/llvm/codegen_cpu.cc:1089
        21: tvm::codegen::CodeGenLLVM::VisitStmt_(tvm::tir::SeqStmtNode const*)
              at /home/user/tvm/src/target/llvm/codegen_llvm.cc:2168
      ```
  - issue: 18135
    reported: "458b0ab5e75c"
    fixes: ["a51951795c73"]
    basis: inferred
    report: |
      # [Bug] CumSum with 'reverse=1' can't be converted: (ptr) is false: The struct_info is not populated

      onnxruntime runs the model, but the onnx frontend fails to import it:

      ```
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3925, in from_onnx
          return g.from_onnx(graph, opset)
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3556, in from_onnx
          self._construct_nodes(graph)
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3736, in _construct_nodes
          raise err
        File "/home/user/tvm/python/tvm/relax/frontend/onnx/onnx_frontend.py", line 3731, in _construct_nodes
          op = self._convert_operator(op_name, inputs, attr, self.opset)
      ```
  - issue: 18357
    reported: "c00c66259a8d"
    fixes: ["fc2bdfe6be6f"]
    basis: cited
    report: |
      # [bug][relax.frontend.torch] A non-persistent buffer of HuggingFace BERT gives a KeyError in from_exported_program

      `position_ids` is registered with `persistent=False`, so the `state_dict` lacks it, and the importer looks there:

      ```
      Traceback (most recent call last):
        File ".../tvm/relax/frontend/torch/exported_program_translator.py", line 620, in create_input_vars
          torch_shape = exported_program.state_dict[spec.target].shape
      KeyError: 'bert.embeddings.position_ids'
      ```

      TVM v0.21.0, PyTorch 2.8.0, Ubuntu 22.04.
  - issue: 18380
    reported: "43e9c275b6e8"
    fixes: ["828880ebd562"]
    basis: cited
    report: |
      # [Bug] ScheduleError while tuning

      `tvm.build` compiles my TIR module for llvm, but Meta-Schedule tuning of it dies with a `tvm.tir.schedule.ScheduleError`:

      ```
      Traceback (most recent call last):
        File "/home/user/bugs/topi.max_0_M2.py", line 29, in <module>
        File "/software/tvm/python/tvm/meta_schedule/tir_integration.py", line 146, in tune_tir
          return tune_tasks(
        File "/software/tvm/python/tvm/meta_schedule/tune.py", line 122, in tune_tasks
          task_scheduler.tune(
        File "/software/tvm/python/tvm/meta_schedule/task_scheduler/task_scheduler.py", line 132, in tune
          _ffi_api.TaskSchedulerTune(  # type: ignore # pylint: disable=no-member
        File "python/tvm_ffi/cython/function.pxi", line 758, in core.Function.__call__
        File "<unknown>", line 0, in tvm::meta_schedule::GradientBasedNode::Tune(tvm::ffi
      ```
  - issue: 18381
    reported: "43e9c275b6e8"
    fixes: ["30fcca201612"]
    basis: cited
    report: |
      # [Bug] llvm.exp: Cannot find intrinsic declaration, possible type mismatch

      `tvm.tir.exp` of an integer such as int32 raises an InternalError in code generation for LLVM. PyTorch and NumPy convert such inputs to floating point.
  - issue: 18397
    reported: "e28b510ae234"
    fixes: ["1e28bf942427"]
    cause: "fcd266e8db60"
    basis: cited
    report: |
      # [Bug] Importing an ONNX model with the Relax frontend raises Unsupported numpy or ml_dtypes dtype('O')

      It began with fcd266e8.

      TVM v0.22.0, Python 3.12.3, ONNX 1.16.2, Ubuntu 24.04.
  - issue: 18423
    reported: "3d136588d90c"
    fixes: ["7ed4d39a647b"]
    basis: cited
    report: |
      # [Bug] ScheduleError from RewriteFuseSplitParallelVectorize in MetaSchedule's tune_tir

      A valid TIR module fails in RewriteFuseSplitParallelVectorize -> Parallel, apparently while the evolutionary search makes its first population (SampleInitPopulation).

      ```
      Traceback (most recent call last):
        File "/home/user/bugs/topi.reverse_sequence_1_M0.py", line 33, in <module>
        File "/software/tvm/python/tvm/meta_schedule/tir_integration.py", line 146, in tune_tir
          return tune_tasks(
        File "/software/tvm/python/tvm/meta_schedule/tune.py", line 122, in tune_tasks
          task_scheduler.tune(
        File "/software/tvm/python/tvm/meta_schedule/task_scheduler/task_scheduler.py", line 132, in tune
      ```
  - issue: 18424
    reported: "3d136588d90c"
    fixes: ["9d13fc04d2cd"]
    basis: cited
    report: |
      # [Bug] Applying Parallel segfaults while a TIR schedule is rewritten

      `meta_schedule.tune_tir` on a valid module with multi-dimensional accesses crashes in RewriteParallelVectorizeUnroll.

      ```
      Traceback (most recent call last):
        File "/home/user/bugs/topi.gather_0_M1.py", line 32, in <module>
        File "/software/tvm/python/tvm/meta_schedule/tune.py", line 122, in tune_tasks
          task_scheduler.tune(
        File "/software/tvm/python/tvm/meta_schedule/task_scheduler/task_scheduler.py", line 132, in tune
          _ffi_api.TaskSchedulerTune(  # type: ignore # pylint: disable=no-member
        File "python/tvm_ffi/cython/function.pxi", line 758, in core.Function.__call__
      ```
  - issue: 18438
    reported: "4b555a964f39"
    fixes: ["b466ef5d8623"]
    basis: cited
    report: |
      # [Bug] A PyTorch index assignment, exported with torch.export, segfaults on conversion

      The model assigns to `tensor[:, indices]`, with three indices into a 5x6 tensor. `from_exported_program` dies with a segmentation fault while it creates a Tuple.

      TVM 0.23.dev0, Python 3.11, Ubuntu 20.04.
  - issue: 18439
    reported: "4b555a964f39"
    fixes: ["8dc9f5fdc148"]
    basis: cited
    report: |
      # [Bug] A PyTorch model with gradient checkpointing gives KeyError: 'dtype'

      The model wraps an `nn.Linear` in `torch.utils.checkpoint.checkpoint` with `use_reentrant=False`. `torch.export` succeeds, but `from_exported_program` looks for `dtype` in a node's kwargs:

      ```
      KeyError: 'dtype'
      ```

      TVM 0.23.dev0, Python 3.11, Ubuntu 20.04.
  - issue: 18440
    reported: "4b555a964f39"
    fixes: ["0225d67d303c"]
    basis: cited
    report: |
      # [Bug] Compiling a model with MultiheadAttention: cannot make uint from negative value -inf

      The model calls `nn.MultiheadAttention` (`batch_first=True`) with a `key_padding_mask`, and comes through `torch.export`. `relax.build` fails in the legalize_ops pass:

      ```
      InternalError: cannot make uint from negative value -inf
      ```

      TVM 0.23.dev0, Python 3.11, Ubuntu 20.04.
  - issue: 18441
    reported: "4b555a964f39"
    fixes: ["45ab5fb6ddff"]
    basis: cited
    report: |
      # [Bug] scaled_dot_product_attention of 2D inputs: InternalError from PermuteDims

      PyTorch accepts 2D tensors in `torch.nn.functional.scaled_dot_product_attention`, but `from_exported_program` takes them for 4D:

      ```
      InternalError: PermuteDims expects the number of input axes to equal the ndim of the input tensor. However, the tensor ndim is 2 while the given number of axes is 4
      ```

      TVM 0.23.dev0, Python 3.11, Ubuntu 20.04.
  - issue: 18443
    reported: "4b555a964f39"
    fixes: ["0701aaba4b37"]
    basis: cited
    report: |
      # [Bug] InternalError for sqrt of an int64 in attention scaling

      The model takes `torch.sqrt` of an integer tensor made from `x.size(-1)`. PyTorch converts it to float; `from_exported_program` fails:

      ```
      InternalError: Op(relax.sqrt) requires the input tensor to have float dtype. However, the given input dtype is int64
      ```

      TVM 0.23.dev0, Python 3.11, Ubuntu 20.04.
  - issue: 18474
    reported: "6dc71f3dc4a5"
    fixes: ["7e6165e8962c"]
    basis: cited
    report: |
      # [Bug] A model that holds sparse tensors raises BufferError

      With a `torch.sparse_coo_tensor` in the model, `from_exported_program` fails in the DLPack conversion:

      ```
      BufferError: Can't export tensors with layout other than torch.strided
      ```

      TVM 0.23.dev0, Python 3.11, Ubuntu 20.04.
  - issue: 18608
    reported: "69ccf8b17af7"
    fixes: ["2b4b58d217c9"]
    basis: cited
    report: |
      # [Bug] An ONNX Resize that is not 4D can't be imported

      ONNX allows N-D tensors in `Resize`, and ONNX Runtime runs my 3D model. The converter behind `tvm.relax.frontend.onnx.from_onnx` asserts `ndims == 4`:

      ```
      Error converting operator Resize, with inputs: [x, None, None, sizes]
      AssertionError: Only resize2d is currently supported.
      ```
  - issue: 18648
    reported: "fa905d2b693e"
    fixes: ["dcad7373c7fe"]
    basis: cited
    report: |
      # [Bug] A sparse CSR buffer aborts `relax.frontend.torch.from_exported_program`

      The module registers a `torch.sparse_csr_tensor` as a buffer. `torch.export.export` succeeds; the import ends with a C++ `c10::Error`, `layout_impl is only implemented for TensorImpl subclasses`.

      TVM 0.22.0, PyTorch 2.9.0, Linux x86_64.
  - issue: 18729
    reported: "176c77388b18"
    fixes: ["a89b9f288014"]
    basis: cited
    report: |
      # [Bug] topi.acos of an integer tensor ends in an InternalError in LowerIntrin

      `topi.acos` takes an int16 placeholder without complaint. `tvm.build` for llvm then fails in LowerIntrin / IntrinInjecter, making an IntImm that is out of range for int16. TOPI does not seem to validate the dtype for math intrinsics that need floating point.
  - issue: 18767
    reported: "1c6907410878"
    fixes: ["9752557bf1d0"]
    basis: cited
    report: |
      # [Bug] topi.fast_tanh on int16 fails in code generation for LLVM

      ```
        File "<unknown>", line 0, in tvm::codegen::CodeGenCPU::VisitStmt_(tvm::tir::AssertStmtNode const*)
        File "<unknown>", line 0, in tvm::codegen::CodeGenLLVM::VisitStmt_(tvm::tir::AssertStmtNode const*)
        File "<unknown>", line 0, in tvm::codegen::CodeGenLLVM::VisitStmt_(tvm::tir::SeqStmtNode const*)
      ```
  - issue: 18769
    reported: "1c6907410878"
    fixes: ["5d3b52567593"]
    basis: cited
    report: |
      # [Bug] llvm.sin: Cannot find intrinsic declaration, possible type mismatch

      ```
        File "<unknown>", line 0, in tvm::codegen::CodeGenCPU::VisitStmt_(tvm::tir::AssertStmtNode const*)
        File "<unknown>", line 0, in tvm::codegen::CodeGenLLVM::VisitStmt_(tvm::tir::AssertStmtNode const*)
        File "<unknown>", line 0, in tvm::codegen::CodeGenLLVM::VisitStmt_(tvm::tir::SeqStmtNode const*)
      ```
  - issue: 19575
    reported: "4b93f2060f1c"
    fixes: ["ded35dd5758d"]
    basis: cited
    report: |
      # [Bug] A negative concat axis crashes ReorderPermuteDimsAfterConcat

      Two `R.permute_dims` results go into `R.concat` with `axis=-1`. With `axis=3` the pass works.

      ```
      IndexError: Index -1 out of bounds 4
      ```

      It is raised at `tvm/3rdparty/tvm-ffi/include/tvm/ffi/container/seq_base.h` line 86.
  - issue: 19576
    reported: "4b93f2060f1c"
    fixes: ["dda158ca1056"]
    basis: cited
    report: |
      # [Bug] Batched matmul chains (3D @ 2D) crash AdjustMatmulOrder

      An attention block of `R.matmul`, `R.permute_dims` and `R.nn.softmax`, whose 3D output is multiplied by a 2D weight, fails in the pass:

      ```
      Check failed: shape_c.size() == 2 (3 vs. 2)
      ```
  - issue: 19695
    reported: "71519913d8a9"
    fixes: ["8b012ed3696b"]
    basis: cited
    report: |
      # [Bug][Relax] `nn.dropout` is not legalized, and VM codegen crashes even at `rate=0`

      `_nn_dropout` only logs a message and returns the call, so `relax.build` fails later:

      ```
      tvm.error.InternalError: CodeGenVM cannot handle this intrinsic now:
      Op(relax.nn.dropout)
      ```

      The ONNX frontend has no Dropout converter either.
  - issue: 19696
    reported: "71519913d8a9"
    fixes: ["2410c50cece2"]
    basis: cited
    report: |
      # [Bug][Relax] A symbolic batch dim can't be legalized in `nn.attention`

      `LegalizeOps` works with a static batch size, and `matmul`, `nn.conv2d` and `nn.softmax` all take a `tirx.Var` there.

      ```
      File ".../relax/transform/legalize_ops/nn.py", in _te_attention
          p = topi.nn.batch_matmul(q, k)
      File ".../topi/nn/batch_matmul.py", line 97, in batch_matmul
      AssertionError: batch dimension doesn't match
      ```
  - issue: 19969
    reported: "545bd7b3c727"
    fixes: ["a540271e619b"]
    basis: cited
    report: |
      # [Bug][Dlight] `TX` is undefined in the broadcast epilogue of GPU GEMV

      A Relax module that builds for LLVM fails in `relax.build` for CUDA:

      ```
      RuntimeError: name 'TX' is not defined
      ```

      The name is used in a split in python/tvm/s_tir/dlight/gpu/gemv.py, whose `apply` has only `TS` and `TR`.

      TVM v0.25.0, Windows, Python 3.11.
  - issue: 20047
    reported: "52b9376d3f22"
    fixes: []
    basis: open
    report: |
      # [Bug] AttributeError in the dlight GPU scheduling pass of `relax.build`

      Building for cuda crashes while dlight schedules the module.
      <!-- comment -->
      One `relax.op.nn.conv2d`, with a 1x1x6x8 input and a 1x1x1x3 weight, gives the same stack with another exception:

      ```
      Target cuda missing 'max_shared_memory_per_block'; using 49152 bytes.
      Traceback (most recent call last):
        File "/home/user/tvm_gemv_assert_value/main.py", line 17, in <module>
      ```
  - issue: 20117
    reported: "bb9bc20a8294"
    fixes: ["15755159720c"]
    basis: cited
    report: |
      # [Bug] The onnx frontend crashes on `Mul` + `ReduceSum`

      `from_onnx()` fails on a valid model in which `Min` has two constant inputs:

      ```
      Error converting operator Min, with inputs: [metadata["relax.expr.Constant"][0]
      TypeError: only integer scalar arrays can be converted to a scalar index
      ```

      TVM 0.25.0.post1, Python 3.12, Linux.
  - issue: 20118
    reported: "bb9bc20a8294"
    fixes: ["d536d413e66c"]
    basis: cited
    report: |
      # [Bug] dlight's GPU GEMV schedule crashes on an imperfect loop nest after cache_read

      A dataflow block multiplies a (2, 2) tensor by a (2,) one and sums. `relax.build` for cuda fails:

      ```
      ScheduleError: An error occurred in the schedule primitive 'fuse'.
      Error message: The loops can't be fused because the inner loop tirx.For#1 is not the only child of outer loop tirx.For#0.
      ```

      TVM 0.25.0.post1, Python 3.12, Linux.
  - issue: 20176
    reported: "68ba2b31c2a6"
    fixes: []
    basis: open
    report: |
      # [Bug] [Relax][ONNX] A Gather whose indices come from Shape can't be imported

      ONNX Runtime accepts the model; `from_onnx` does not:

      ```
      Error converting operator Gather, with inputs: [data, R.shape([2, 3])]
      Traceback (most recent call last):
        File ".../python/tvm/relax/frontend/onnx/onnx_frontend.py", line 1353, in _impl_v13
          indices_dtype = indices.ty.dtype.dtype
      AttributeError: 'ShapeType' object has no attribute 'dtype'
      ```

      macOS 15.6 arm64, Python 3.12, ONNX 1.17.0.
  - issue: 20193
    reported: "5a8dae4d95c5"
    fixes: []
    basis: open
    report: |
      # [Bug][Relax] A reshape to a runtime Shape crashes FoldConstant in the default LLVM pipeline

      The target of `reshape` comes from `shape_of`, `shape_to_tensor` and `tensor_to_shape`. FoldConstant calls the reshape's legalization, which expects a ShapeExpr. Without that pass the module builds and runs.

      ```
      assert isinstance(tgt_shape, ShapeExpr)
      AssertionError
      ```
