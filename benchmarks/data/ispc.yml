# Model-labelled. Each report is retold from https://github.com/ispc/ispc/issues/ISSUE; docs/history.md has the format.
repo: ispc/ispc
url: https://github.com/ispc/ispc.git
head: "13713a66c43f"
pairs:
  - issue: 103
    reported: "7126a390928c"
    fixes: ["5584240c7feb"]
    basis: cited
    report: |
      # A simple program crashes

      It declares `void a(int)`, and calls that in a loop with the counter plus `programIndex`.

      ```
      Assertion failed: (isValidArgumentType(Params[i]) && "Not a valid type for function argument!"), function FunctionType, file Type.cpp, line 320.
      ```
  - issue: 191
    reported: "744ae7298f78"
    fixes: ["6a7dd2787ad3"]
    basis: cited
    report: |
      # Trivial code hits an assertion in ispc 1.2.0

      An `export` function takes a `uniform int` and an array `int a[]`, and reads one element.

      ```
      type.cpp:385: Assertion failed: "m->errorCount > 0"
      ***
      *** Please file a bug report at https://github.com/ispc/ispc/issues
      *** You have apparently encountered a bug in the compiler that we'd like to fix!
      ```
  - issue: 204
    reported: "744ae7298f78"
    fixes: ["d8a8f3a99680"]
    basis: cited
    report: |
      # expr.cpp:4108: Assertion failed: "pt != NULL"

      An exported function takes several `uniform const float4&`, and indexes them within a `foreach` over two dimensions.

      ```
      expr.cpp:4108: Assertion failed: "pt != NULL"
      ```
  - issue: 241
    reported: "5ece6fec04a3"
    fixes: ["f0d013ee7613"]
    basis: cited
    report: |
      # The target generic-1 aborts

      The program fills a global array in a `for` loop.

      ```
      $ ispc fail.ispc --target=generic-1 -o fail.o
      stmt.cpp:2826: Assertion failed: "mmFuns.size() == (g->target.isa == Target::GENERIC ? 1 : 2)"
      main.cpp(206): FATAL ERROR: Unhandled signal sent to process; terminating.
      ```
  - issue: 272
    reported: "d86653668eda"
    fixes: ["6df7d31a5b8f"]
    basis: cited
    report: |
      # An assertion at expr.cpp:6420

      A function returns a `uniform` struct with a `void *` member, and the caller assigns it to a varying one.

      ```
      expr.cpp:6420: Assertion failed: "CastType<AtomicType>(type) != NULL".
      ```
  - issue: 377
    reported: "b8503b925513"
    fixes: ["230a7b737433"]
    basis: cited
    report: |
      # llvmutil.cpp:1402: Assertion failed: "vt->getElementType()->isIntegerTy()"

      In a `foreach` over two dimensions, an index is a struct's member minus `0.0`. It works with one dimension, or with the integer 0 for the floating point one.

      ```
      > ispc.exe foobar.ispc -o foobar.o --arch=x86-64 --addressing=64
      llvmutil.cpp:1402: Assertion failed: "vt->getElementType()->isIntegerTy()".
      ```
  - issue: 1271
    reported: "87d0c9a2ed7c"
    fixes: ["80aad6f92116"]
    basis: cited
    report: |
      # The compiler crashes and asks for a report

      Taking the `bool` out of the struct avoids it. The level was `-O2`.

      ```
      ispc: /export/users/llvm/llvm-3.8/lib/IR/Instructions.cpp:1832: void llvm::InsertValueInst::init(llvm::Value *, llvm::Value *, ArrayRef<unsigned int>, const llvm::Twine &): Assertion `ExtractValueInst::getIndexedType(Agg->getType(), Idxs) == Val->getType() && "Inserted value must match indexed type!"' failed.
      main.cpp(235): FATAL ERROR: Unhandled signal sent to process; terminating.
      ```
  - issue: 1274
    reported: "87d0c9a2ed7c"
    fixes: ["d14e7faaa715"]
    basis: cited
    report: |
      # An assert in opt.cpp, and then a crash

      In a `foreach`, both branches of an `if` on a uniform value copy the same struct of three floats.

      ```
      $ ispc --target=sse4 bugtest.ispc
      opt.cpp:4262: Assertion failed: "ok".
      main.cpp(235): FATAL ERROR: Unhandled signal sent to process; terminating.
      ```
  - issue: 1729
    reported: "9422b4649ed8"
    fixes: ["2017e38cac1a"]
    basis: cited
    report: |
      # Assertion failed: "ci != NULL".

      Two nested loops store the `extract` of a product with `reduce_max(0)`, cast to `varying bool`. `-O0` works.

      ```
      $ ispc --target=avx2-i32x8 func.ispc
      ispc/src/opt.cpp:311: Assertion failed: "ci != NULL".
      ```
  - issue: 1739
    reported: "2a3fc60c1c60"
    fixes: ["3c4e35acbe02"]
    basis: cited
    report: |
      # Ill-typed code with an array of short vectors crashes ISPC

      The function takes `float<4> x[4]` and returns `x.a`, which should be a compilation error.

      ```
      bug.ispc:3:12: Error: Assertion failed (/build/ispc/src/ispc-1.12.0/src/expr.cpp:4586): "vt != NULL".
      /build/ispc/src/ispc-1.12.0/src/main.cpp(353): FATAL ERROR: Unhandled signal sent to process; terminating.
      ```
  - issue: 1767
    reported: "763adc5a026a"
    fixes: ["625238975a4a"]
    basis: cited
    report: |
      # Assertion `V.getNode() && "Getting TableId on SDValue()"' failed.

      A `foreach` fills an `extern uniform bool` array from a conditional on `reduce_min`.

      ```
      $ ispc --target=avx2-i32x16 -o func.o func.ispc
      ispc: /llvm-10.0/llvm/lib/CodeGen/SelectionDAG/LegalizeTypes.h:137: llvm::DAGTypeLegalizer::TableId llvm::DAGTypeLegalizer::getTableId(llvm::SDValue): Assertion `V.getNode() && "Getting TableId on SDValue()"' failed.
      ```
  - issue: 1872
    reported: "88118b90d82b"
    fixes: ["a19b1cd00666", "05fd825da187"]
    basis: cited
    report: |
      # ispc crashes on this code

      An exported function takes a reference to a `uniform` struct, subtracts a `double` from it, and adds that again. The platform seems not to matter.
  - issue: 2285
    reported: "7ad8429369a4"
    fixes: ["9d06fd0ac2a1"]
    basis: test
    report: |
      # A struct with an enum field crashes

      A varying struct is initialised from an element of a `uniform` array. Declaring it `uniform`, or using `int` for the enum, avoids the crash.

      ```
      /usr/local/src/ispc/src/expr.cpp:6536: Assertion failed: "CastType<PointerType>(type) != NULL".
      /usr/local/src/ispc/src/main.cpp(396): FATAL ERROR: Unhandled signal sent to process; terminating.
      ```
  - issue: 2341
    reported: "23cc2fb498b2"
    fixes: ["55a9eda27eec"]
    basis: test
    report: |
      # The error for converting const varying int32 to uniform unsigned int16 ends in a crash

      A `uniform uint16` is initialised from `programIndex`, and then added to another with `+=` in a loop.

      ```
      /home/appveyor/projects/ispc/src/main.cpp(404): FATAL ERROR: Unhandled signal sent to process; terminating.
      ```
  - issue: 2509
    reported: "ee4396728621"
    fixes: ["51ed1c250e0e"]
    basis: test
    report: |
      # ICE for an undeclared symbol in a struct's initializer

      ```
      <source>:8:13: Error: Undeclared symbol "b". Did you mean "f"?
      ispc: /usr/local/src/llvm/bin-14.0/include/llvm/Support/Casting.h:104: static bool llvm::isa_impl_cl<ispc::ExprList, const ispc::Expr *>::doit(const From *) [To = ispc::ExprList, From = const ispc::Expr *]: Assertion `Val && "isa<> used on a null pointer"' failed.
      /usr/local/src/ispc/src/main.cpp(412): FATAL ERROR: Unhandled signal sent to process; terminating.
      ```
  - issue: 3484
    reported: "653e6426a46d"
    fixes: ["1297166ff4df"]
    basis: test
    report: |
      # A crash when a function that returns a varying initialises a uniform variable

      The variable is a `uniform float<3>`, and its three values in braces are calls that return `varying float`.
