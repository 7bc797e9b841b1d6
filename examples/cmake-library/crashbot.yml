# A C or C++ library. A repro is a `main`, compiled offline against the pinned build.
builds:
  - source: |
      cmake -B $BUILD -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      cmake --build $BUILD --target install
    compiler_flags: -g -O0 -UNDEBUG
tools: [cmake, ninja]
run:
  .c: cc -g $COMPILER_FLAGS {file} -I$PREFIX/include -L$PREFIX/lib -lring -o repro && ./repro
variants:
  asan: {COMPILER_FLAGS: -fsanitize=address}
