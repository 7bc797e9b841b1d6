names: [rust, rustc]
programs: [rustdoc]
builds:
  - conda: rust
run:
  .rs: rustc {file}
