# Model-labelled. Each report is retold from https://github.com/cython/cython/issues/ISSUE; docs/history.md has the format.
repo: cython/cython
url: https://github.com/cython/cython.git
head: "7c6185fbd995"
pairs:
  - issue: 1598
    reported: "c9bcf1bed3ac"
    fixes: ["91f2c2ed6dec"]
    basis: cited
    report: |
      # Compiler crash with cython.view.array: 'NoneType' object has no attribute 'lookup'

      Since 0.24, code that makes typed memoryviews with `cython.view.array`, passing `shape` and `itemsize`, does not compile.

      ```
      Compiler crash traceback from this point on:
        File "/Users/me/lib/python2.7/site-packages/Cython/Compiler/ExprNodes.py", line 1783, in compile_time_value
      AttributeError: 'NoneType' object has no attribute 'lookup'
      ```
  - issue: 1752
    reported: "c9bcf1bed3ac"
    fixes: ["0d6be4420937"]
    basis: cited
    report: |
      # Compiler crash in AnalyseExpressionsTransform

      A function in a .py file adds 1 to the `max` of a constant and a class attribute, and copies the result to a second variable. The crash goes away with a local in place of the attribute, with the arguments of `max` swapped, or without the copy.

      ```
      cyerr.py:3:0: Compiler crash in AnalyseExpressionsTransform

      Compiler crash traceback from this point on:
        File "Cython\Compiler\Visitor.py", line 180, in Cython.Compiler.Visitor.TreeVisitor._visit
        File "c:\python27\lib\site-packages\Cython\Compiler\ParseTreeTransforms.py", line 2008, in visit_FuncDefNode
      ```
  - issue: 2096
    reported: "5af807ff54d9"
    fixes: ["9a0acc05beb8"]
    basis: cited
    report: |
      # Compiler crash if a variable is named "object"

      The function calls `endswith` on its argument of that name.

      ```
      crash.pyx:2:26: Compiler crash in OptimizeBuiltinCalls

      ReturnStatNode.value = SimpleCallNode(crash.pyx:2:26,

      Compiler crash traceback from this point on:
        File "Cython/Compiler/Visitor.py", line 180, in Cython.Compiler.Visitor.TreeVisitor._visit
        File "Cython/Compiler/Visitor.py", line 504, in Cython.Compiler.Visitor.MethodDispatcherTransform.visit_SimpleCallNode
      ```
  - issue: 2114
    reported: "cf12b0897261"
    fixes: ["f1543ddee08e"]
    basis: cited
    report: |
      # Compiler crash in AnalyseExpressionsTransform (cython 0.28)

      The coming release can't compile Dipy. Reduced: a `def` function takes `floating[:, :, :] d=None`, where `floating` is a `ctypedef` of `cython.floating`.

      ```
      test_struct_mmview.pyx:5:0: Compiler crash in AnalyseExpressionsTransform

      File 'Nodes.py', line 432, in analyse_expressions: StatListNode(test_struct_mmview.pyx:5:0)
      File 'ExprNodes.py', line 533, in analyse_expressions: DictNode(test_struct_mmview.pyx:5:0,
      File 'ExprNodes.py', line 8577, in analyse_types: DictNode(test_struct_mmview.pyx:5:0,
      ```
  - issue: 2934
    reported: "3b3bcbfc3f28"
    fixes: ["38977a4ff6d1", "903db90b1da5"]
    basis: cited
    report: |
      # Compiler crash in AnalyseDeclarationsTransform

      A `cdef` function that returns `double` is declared with `except math.nan`. The crash follows this error:

      ```
      example.pyx:8:39: Not allowed in a constant expression
      ```
  - issue: 3712
    reported: "9bc3fc65e906"
    fixes: ["ee8c3ac4cd5f", "dccf841d9ed0"]
    cause: "bbef4d74841b"
    basis: cited
    report: |
      # Compiler crash: `AttributeError: 'set' object has no attribute 'cf_is_null'`

      It happens while a project is installed, which an older Cython probably compiled.

      ```
      Compiler crash traceback from this point on:
        File "Cython/Compiler/Visitor.py", line 180, in Cython.Compiler.Visitor.TreeVisitor._visit
        File "/home/user/.local/lib/python3.8/site-packages/Cython/Compiler/Optimize.py", line 2012, in visit_SimpleCallNode
        File "/home/user/.local/lib/python3.8/site-packages/Cython/Compiler/Optimize.py", line 1996, in get_constant_value_node
      AttributeError: 'set' object has no attribute 'cf_is_null'
      ```
  - issue: 3918
    reported: "173369465394"
    fixes: []
    basis: open
    report: |
      # [BUG] A binary operator in a constant crashes the compiler

      In a `cdef extern` block, one `const int` is defined as another plus 1.

      ```
      my.pyx:3:20: Compiler crash in OptimizeBuiltinCalls

      Compiler crash traceback from this point on:
        File "c:\python39\lib\site-packages\Cython\Compiler\Visitor.py", line 180, in _visit
        File "c:\python39\lib\site-packages\Cython\Compiler\Visitor.py", line 531, in visit_BinopNode
        File "c:\python39\lib\site-packages\Cython\Compiler\Visitor.py", line 545, in _visit_binop_node
      AttributeError: 'NoneType' object has no attribute 'is_builtin_type'
      ```
  - issue: 4313
    reported: "719553db3602"
    fixes: ["c36aa2f83936"]
    basis: cited
    report: |
      # [BUG] Compiler crash for a method whose memory view defaults to `None`

      The method belongs to a `cdef class`, and takes `int[:]`.

      ```
      analyse_types not implemented
      Called from: CoerceToMemViewSliceNode.not_implemented 485
      Called from: CoerceToMemViewSliceNode.analyse_types 719
      Called from: TupleNode.analyse_types 8084
      Called from: PyCFunctionNode.analyse_default_args 9493
      Called from: PyCFunctionNode.analyse_types 9410
      Called from: SingleAssignmentNode.analyse_types 5827
      Called from: CClassDefNode.analyse_expressions 5233
      ```
  - issue: 4503
    reported: "210524ef3f2e"
    fixes: ["f372c5ab67c7"]
    basis: cited
    report: |
      # Unexplained crash in CI

      It shows at random on Python 3.9.

      ```
      Cython/Compiler/FlowControl.py:687:21: Compiler crash in AnalyseExpressionsTransform

      ModuleNode.body = StatListNode(FlowControl.py:4:0)
      StatListNode.stats[0] = CClassDefNode(FlowControl.py:674:0,
          class_name = 'ControlFlowAnalysis',
      File 'Nodes.py', line 396, in analyse_expressions: StatListNode(FlowControl.py:677:8,
      ```
  - issue: 4951
    reported: "9366abc7d670"
    fixes: ["e8029ad116a2"]
    basis: cited
    report: |
      # [BUG] 3.0.0a11 crashes on a dataclass with a Tuple field

      The class has `@cython.dataclasses.dataclass` and `@cython.cclass`, and its field is annotated with a bare `Tuple` from `typing`. `Tuple[str]` works.

      ```
      Compiler crash traceback from this point on:
        File "/home/user/envs/py38/lib/python3.8/site-packages/Cython/Compiler/ExprNodes.py", line 13381, in __init__
      AssertionError: PyTypeTest for Python object against non extension type Python object
      ```
  - issue: 5230
    reported: "d675bf287ba2"
    fixes: ["ce4fb1a67a9c", "f84c8465031d"]
    basis: cited
    report: |
      # [BUG] A `def` function with a `const` memoryview of a custom fused type crashes the compilation

      The fused type is made of NumPy's types, such as `cnp.float32_t` and `cnp.int32_t`. With plain C types, or with `numeric`, it compiles.

      ```
          cdef bint ___pyx_const int32_t_is_signed
      (tree fragment):16:27: Syntax error in C variable declaration
      ```
  - issue: 5771
    reported: "bd5a82f09822"
    fixes: ["1b2b8a222700"]
    basis: cited
    report: |
      # [BUG] v3.0.4: Compiler crash in AnalyseExpressionsTransform

      PyBoy stopped compiling with this release, at an assignment to an indexed buffer.

      ```
      Compiler crash traceback from this point on:
        File "d:\a\pyboy\.eggs\cython-3.0.4-py3.8.egg\Cython\Compiler\ExprNodes.py", line 4968, in analyse_types
      TypeError: performance_hint() missing 1 required positional argument: 'env'
      ```
  - issue: 6366
    reported: "c983c4766031"
    fixes: ["ab35f2f77a33"]
    basis: cited
    report: |
      # [BUG] `encode_single_position` raises an assertion error

      Seen when python-flint is built.

      ```
        File "/home/user/lib/python3.12/site-packages/Cython/Compiler/Main.py", line 642, in compile_multiple
        File "/home/user/lib/python3.12/site-packages/Cython/Compiler/Main.py", line 529, in run_pipeline
        File "/home/user/lib/python3.12/site-packages/Cython/Compiler/Pipeline.py", line 404, in run_pipeline
      ```
  - issue: 6729
    reported: "c7dae70222b3"
    fixes: []
    basis: open
    report: |
      # [BUG] Compiler crash in AnalyseDeclarationsTransform

      A `cdef` function is declared with a `*values` argument.

      ```
      Compiler crash traceback from this point on:
        File "/opt/anaconda3/lib/python3.12/site-packages/Cython/Compiler/Nodes.py", line 2659, in analyse_declarations
      AttributeError: 'CNameDeclaratorNode' object has no attribute 'base'
      ```
  - issue: 6779
    reported: "cbdfcc407b9d"
    fixes: ["8314fb0baff4"]
    basis: cited
    report: |
      # [BUG] Constant folding crashes

      The file casts an integer literal to `double` and squares it with `**`.

      ```
      a.pyx:2:16: Compiler crash in AnalyseExpressionsTransform

      File 'Nodes.py', line 6256, in analyse_types: SingleAssignmentNode(a.pyx:2:16)
      File 'ExprNodes.py', line 12931, in analyse_types: PowNode(a.pyx:2:16,
      File 'ExprNodes.py', line 12104, in analyse_operation: PowNode(a.pyx:2:16,
      File 'ExprNodes.py', line 12938, in analyse_c_operation: PowNode(a.pyx:2:16,
      File 'ExprNodes.py', line 12289, in analyse_c_operation: PowNode(a.pyx:2:16,
      ```
  - issue: 7196
    reported: "0e0f2d677b8e"
    fixes: []
    basis: open
    report: |
      # [BUG] Compiler crash on a generator's closure

      A generator expression in a `@cython.ccall` method reads a local of that method.

      ```
      dbg.py:5:4: closures inside cpdef functions not yet supported
      dbg.py:9:9: Compiler crash in CreateClosureClasses
      ```
  - issue: 7894
    reported: "070a1e479755"
    fixes: ["94f657fbccc7", "bd3f17f3e316"]
    basis: cited
    report: |
      # [BUG] Compiler crash in ConstantFolding: a starred comprehension target to the right of an augmented assignment

      `+=` or `|=` with a list or set comprehension whose target has `*_` crashes. A plain `+`, a plain assignment and a generator expression all compile. `visit_SequenceNode` in Cython/Compiler/Optimize.py expects a `target` attribute that a `NameNode` lacks.
