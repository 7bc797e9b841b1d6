# Model-labelled. Each report is retold from https://github.com/pylint-dev/pylint/issues/ISSUE; docs/history.md has the format.
repo: pylint-dev/pylint
url: https://github.com/pylint-dev/pylint.git
head: "3a99b2d728d0"
pairs:
  - issue: 1773
    reported: "ad57a3f2c7ea"
    fixes: ["974275606275"]
    basis: cited
    report: |
      # A bad raise statement seems to crash pylint

      ```
      AttributeError: 'NoneType' object has no attribute 'infer'
      ```
  - issue: 2384
    reported: "ea0043c35b83"
    fixes: ["40a305e83d27"]
    basis: inferred
    report: |
      # AttributeError: 'Attribute' object has no attribute 'name'

      Linting a module with pylint 2.1.0 ends in:

      ```
        File "/home/travis/virtualenv/python3.5.5/lib/python3.5/site-packages/pylint/utils.py", line 1159, in walk
        File "/home/travis/virtualenv/python3.5.5/lib/python3.5/site-packages/pylint/checkers/base.py", line 1129, in visit_call
        File "/home/travis/virtualenv/python3.5.5/lib/python3.5/site-packages/pylint/checkers/base.py", line 1120, in _check_misplaced_format_function
      AttributeError: 'Attribute' object has no attribute 'name'
      ```
  - issue: 3690
    reported: "7bf11769db27"
    fixes: ["36250aa1370a"]
    basis: cited
    report: |
      # pylint crashes

      It happens on code that we can't share, in a parallel run.

      ```
      multiprocessing.pool.RemoteTraceback:
      Traceback (most recent call last):
        File "/home/user/venv/lib/python3.7/site-packages/pylint/lint/check_parallel.py", line 69, in _worker_check_single_file
        File "/home/user/venv/lib/python3.7/site-packages/pylint/lint/pylinter.py", line 890, in check_single_file
        File "/home/user/venv/lib/python3.7/site-packages/pylint/lint/pylinter.py", line 930, in _check_file
        File "/home/user/venv/lib/python3.7/site-packages/pylint/lint/pylinter.py", line 1107, in _check_astroid_module
        File "/home/user/venv/lib/python3.7/site-packages/pylint/utils/ast_walker.py", line 75, in walk
      ```
  - issue: 4215
    reported: "3dfecb0b269f"
    fixes: ["0f1245c2959f"]
    basis: changelog
    report: |
      # NameInferenceError

      pylint crashes on an `if` that tests `len()` of the first item of a name that is defined nowhere.

      ```
      Traceback (most recent call last):
        File "c:\program files\python39\lib\site-packages\pylint\lint\run.py", line 358, in __init__
        File "c:\program files\python39\lib\site-packages\pylint\lint\pylinter.py", line 862, in check
        File "c:\program files\python39\lib\site-packages\pylint\lint\pylinter.py", line 922, in _check_file
      ```
  - issue: 4379
    reported: "00a2394ec7d5"
    fixes: ["95c05e024cf4"]
    basis: inferred
    report: |
      # The new min/max refactoring checker crashes

      The file compares a variable with `-1` in an `if`, and assigns `None` to it in the body.

      ```
      Traceback (most recent call last):
        File "/../pylint/pylint/lint/pylinter.py", line 1112, in _check_astroid_module
        File "/../pylint/pylint/utils/ast_walker.py", line 74, in walk
        File "/../pylint/pylint/checkers/refactoring/refactoring_checker.py", line 622, in visit_if
      ```
  - issue: 5648
    reported: "eec287fae66f"
    fixes: ["51cee6981b20"]
    basis: changelog
    report: |
      # Crash: `AttributeError: 'If' object has no attribute 'name'`

      One file of our project makes pylint crash.

      ```
      Exception on node <FunctionDef.assertRegex l.844 at 0x7fe7845bfe80> in file 'tests/system_test.py'
      Traceback (most recent call last):
        File "/usr/lib/python3.10/site-packages/pylint/utils/ast_walker.py", line 72, in walk
        File "/usr/lib/python3.10/site-packages/pylint/checkers/classes.py", line 1126, in visit_functiondef
      AttributeError: 'If' object has no attribute 'name'
      ```
  - issue: 6100
    reported: "14ae9e8985a7"
    fixes: ["ca3bc0e3fadb", "05990167978b"]
    basis: changelog
    report: |
      # "AttributeError: 'ClassDef' object has no attribute 'value'" in _check_redefined_slots

      First seen with enum values in `__slots__`. A list that holds only the type `str` is enough.

      ```
      Traceback (most recent call last):
        File "/Users/me/venv/lib/python3.8/site-packages/pylint/utils/ast_walker.py", line 73, in walk
        File "/Users/me/venv/lib/python3.8/site-packages/pylint/checkers/classes/class_checker.py", line 804, in visit_classdef
        File "/Users/me/venv/lib/python3.8/site-packages/pylint/checkers/classes/class_checker.py", line 1369, in _check_slots
        File "/Users/me/venv/lib/python3.8/site-packages/pylint/checkers/classes/class_checker.py", line 1385, in _check_redefined_slots
      AttributeError: 'ClassDef' object has no attribute 'value'
      ```
  - issue: 6408
    reported: "da72751a850a"
    fixes: ["106f0afd2abe"]
    basis: cited
    report: |
      # Crash ``'Values' object has no attribute 'additional_builtins'``

      The file is a small command line tool for YAML, which imports `argparse`, `re`, `typing` and `yaml`.
  - issue: 7280
    reported: "635f52e6aacc"
    fixes: ["9dead651a8f6"]
    basis: cited
    report: |
      # Crash on a class whose __slots__ has a type annotation and no value

      ```
      Traceback (most recent call last):
        File "c:\Users\User\venv\lib\site-packages\astroid\nodes\scoped_nodes\scoped_nodes.py", line 2663, in igetattr
        File "c:\Users\User\venv\lib\site-packages\astroid\nodes\scoped_nodes\scoped_nodes.py", line 2603, in getattr
      astroid.exceptions.AttributeInferenceError: '__slots__' not found on <ClassDef.Foo l.2 at 0x13232ba3220>.
      ```
  - issue: 7528
    reported: "403dac602ee0"
    fixes: ["aca8dd546e6e", "983d5fc514e8"]
    basis: changelog
    report: |
      # regression: exception in modified_iterating_checker

      Older releases accept this code. A class has a set of `Enum` members as an attribute. A method copies it, loops over the attribute, and calls `remove` on the copy.

      ```
      Traceback (most recent call last):
        File "/.../lib/python3.8/site-packages/pylint/lint/pylinter.py", line 782, in _lint_file
        File "/.../lib/python3.8/site-packages/pylint/lint/pylinter.py", line 1099, in _check_astroid_module
        File "/.../lib/python3.8/site-packages/pylint/utils/ast_walker.py", line 93, in walk
      ```
  - issue: 7610
    reported: "20af036e38c8"
    fixes: ["c8cd3353f53c", "8b0bb16f614c"]
    basis: changelog
    report: |
      # Crash on the webpy repository

      The file is a long module of utilities; it ends with a class that sends mail through `subprocess.Popen`. pylint crashed with an ``AstroidError``:

      ```
      Traceback (most recent call last):
        File "C:\Python310\lib\site-packages\pylint\lint\pylinter.py", line 782, in _lint_file
        File "C:\Python310\lib\site-packages\pylint\lint\pylinter.py", line 1099, in _check_astroid_module
        File "C:\Python310\lib\site-packages\pylint\utils\ast_walker.py", line 93, in walk
      ```
  - issue: 8207
    reported: "f48ec66d0442"
    fixes: ["70f7e3af68cb", "55f1482efc14"]
    basis: cited
    report: |
      # Crash: AstroidError in refactoring_checker.py

      The code is proprietary, and has not been reduced.

      ```
      Traceback (most recent call last):
        File "/.../python3.8/site-packages/pylint/lint/pylinter.py", line 1117, in _check_astroid_module
        File "/.../python3.8/site-packages/pylint/utils/ast_walker.py", line 91, in walk
        File "/.../python3.8/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 1731, in visit_comprehension
        File "/.../python3.8/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 2208, in _check_unnecessary_list_index_lookup
      ```
  - issue: 8434
    reported: "74e6efcec09d"
    fixes: ["4c56ba82d7aa", "575319bb87de"]
    basis: changelog
    report: |
      # `in_type_checking_block` may crash when `TYPE_CHECKING` was never imported

      The `else` of such an `if` imports `math`.

      ```
        File "/Users/.../pylint/pylint/utils/ast_walker.py", line 96, in walk
        File "/Users/.../pylint/pylint/checkers/variables.py", line 1329, in leave_module
        File "/Users/.../pylint/pylint/checkers/variables.py", line 3071, in _check_imports
        File "/Users/.../pylint/pylint/checkers/utils.py", line 1921, in in_type_checking_block
      IndexError: tuple index out of range
      ```

      It should report `undefined-variable` and `unused-import`.
  - issue: 9074
    reported: "b8a7cc512d4e"
    fixes: ["aa292013c310", "aed51a6198b9"]
    basis: cited
    report: |
      # The refactoring checker crashes on a unary operator before a variable

      A `for` loop runs over `enumerate`, with a negated variable as its `start`.

      ```
        File "python3.10/site-packages/pylint/utils/ast_walker.py", line 91, in walk
        File "python3.10/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 700, in visit_for
        File "python3.10/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 2227, in _check_unnecessary_list_index_lookup
        File "python3.10/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 2352, in _enumerate_with_start
        File "python3.10/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 2369, in _get_start_value
      AttributeError: 'Name' object has no attribute 'value'
      ```
  - issue: 9078
    reported: "aa292013c310"
    fixes: ["9f8dcbd6a9d3", "c3e257925e31"]
    basis: changelog
    report: |
      # Crash on ``enumerate(x, int(y))``

      A `for` loop over that call is the whole file.

      ```
      Traceback (most recent call last):
        File "/tmp/.venv/lib/python3.11/site-packages/pylint/lint/pylinter.py", line 1135, in _check_astroid_module
        File "/tmp/.venv/lib/python3.11/site-packages/pylint/utils/ast_walker.py", line 91, in walk
        File "/tmp/.venv/lib/python3.11/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 700, in visit_for
        File "/tmp/.venv/lib/python3.11/site-packages/pylint/checkers/refactoring/refactoring_checker.py", line 2229, in _check_unnecessary_list_index_lookup
      ```
  - issue: 9100
    reported: "4a7ad5ea9f1c"
    fixes: ["2c3425dc4292", "a1443ed5b83e"]
    basis: cited
    report: |
      # Enums that are dataclasses crash

      The class derives from `str` and `Enum`, has one annotated field, and is decorated with `@dataclass`.

      ```
      Traceback (most recent call last):
        File "/somewhere/.venv/lib64/python3.11/site-packages/pylint/lint/pylinter.py", line 788, in _lint_file
        File "/somewhere/.venv/lib64/python3.11/site-packages/pylint/lint/pylinter.py", line 1069, in _check_astroid_module
        File "/somewhere/.venv/lib64/python3.11/site-packages/pylint/utils/ast_walker.py", line 94, in walk
      ```
  - issue: 10105
    reported: "55098c797259"
    fixes: ["1812899d04b5", "05331112c04c"]
    basis: cited
    report: |
      # AttributeError: 'NoneType' object has no attribute 'scope' in the variables checker

      From a fuzzer: a class is decorated with a name that its body annotates, and that is imported further down.

      ```
      Traceback (most recent call last):
        File "pylint/pylint/utils/ast_walker.py", line 87, in walk
        File "pylint/pylint/checkers/variables.py", line 1651, in visit_name
        File "pylint/pylint/checkers/variables.py", line 1694, in _undefined_and_used_before_checker
        File "pylint/pylint/checkers/variables.py", line 1942, in _check_consumer
        File "pylint/pylint/checkers/variables.py", line 2415, in _is_only_type_assignment
      AttributeError: 'NoneType' object has no attribute 'scope'
      ```
  - issue: 11022
    reported: "734b89873616"
    fixes: ["635ebe929cb2", "44ab478b09c8"]
    basis: cited
    report: |
      # `AttributeError: 'Name' object has no attribute 'value'` in _check_typevar

      A `TypeVar` is given an undefined name for `covariant`, or for `contravariant`.

      ```
      Traceback (most recent call last):
        File "pylint/pylint/utils/ast_walker.py", line 87, in walk
        File "pylint/pylint/checkers/base/name_checker/checker.py", line 455, in visit_assignname
        File "pylint/pylint/checkers/base/name_checker/checker.py", line 686, in _check_name
        File "pylint/pylint/checkers/base/name_checker/checker.py", line 741, in _check_typevar
      AttributeError: 'Name' object has no attribute 'value'
      ```
  - issue: 11053
    reported: "880b90d4afd3"
    fixes: []
    basis: thread
    report: |
      # AttributeError: 'TypeVar' object has no attribute 'pytype'

      From a fuzzer: a generic function reads an attribute of its own type parameter.

      ```
      Traceback (most recent call last):
        File "pylint/pylint/utils/ast_walker.py", line 87, in walk
        File "pylint/pylint/checkers/typecheck.py", line 1121, in visit_attribute
      AttributeError: 'TypeVar' object has no attribute 'pytype'
      ```
  - issue: 11069
    reported: "c6ca272c8581"
    fixes: ["dfaa480d0ce1", "8b6251ee1ea6"]
    basis: changelog
    report: |
      # AttributeInferenceError: '__members__' not found on ClassDef.IntFlag

      From a fuzzer: the file defines a class named `len` and a subclass of `IntFlag`, and assigns to `Enum.EnumType`.

      ```
      Traceback (most recent call last):
        File "pylint/pylint/utils/ast_walker.py", line 87, in walk
        File "pylint/pylint/checkers/classes/class_checker.py", line 882, in visit_classdef
        File "pylint/pylint/checkers/classes/class_checker.py", line 1018, in _check_proper_bases
        File "pylint/pylint/checkers/classes/class_checker.py", line 939, in _check_enum_base
        File "astroid/astroid/nodes/scoped_nodes/scoped_nodes.py", line 2383, in getattr
      astroid.exceptions.AttributeInferenceError: '__members__' not found on <ClassDef.IntFlag l.1632 at 0x7f3149805040>.
      ```
  - issue: 11222
    reported: "e95c416677f1"
    fixes: ["a219ca322752", "8cd74d4f6a7e"]
    basis: cited
    report: |
      # AttributeError: 'UnaryOp' object has no attribute 'value'

      From a fuzzer: `copy.copy` is called with `**` and a literal whose key is `-1`.

      ```
      Traceback (most recent call last):
        File "pylint/pylint/utils/ast_walker.py", line 87, in walk
        File "pylint/pylint/checkers/stdlib.py", line 714, in visit_call
        File "pylint/pylint/checkers/stdlib.py", line 660, in _check_shallow_copy_environ
        File "pylint/pylint/checkers/utils.py", line 760, in infer_kwarg_from_call
      AttributeError: 'UnaryOp' object has no attribute 'value'
      ```
