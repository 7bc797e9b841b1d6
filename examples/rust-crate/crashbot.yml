# A Rust crate. The build leaves the compiled crate and its dependencies; a repro links against them.
builds:
  - source: |
      cargo build --lib
      mkdir -p $PREFIX/lib && cp -r target/debug/deps target/debug/libring.rlib $PREFIX/lib
tools: [rust]
run:
  .rs: rustc -g --edition 2021 {file} --extern ring=$PREFIX/lib/libring.rlib -L $PREFIX/lib/deps -o repro && ./repro
