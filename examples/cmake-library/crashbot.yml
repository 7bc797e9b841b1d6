# A C or C++ library. A repro is a `main`, compiled offline against the pinned build.
builds:
  - source: |
      cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      cmake --build build --target install
tools: [cmake, ninja]
run:
  .c: cc -g $CFLAGS {file} -I$PREFIX/include -L$PREFIX/lib -lring -o repro && ./repro
variants:
  asan: {CFLAGS: -fsanitize=address}
