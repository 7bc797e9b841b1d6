names: [tvm]
programs: [tvmc]
builds:
  - pypi: apache-tvm
submodules:
  3rdparty/tvm-ffi: apache/tvm-ffi
