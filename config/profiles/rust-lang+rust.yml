names: [rust, rustc]
programs: [rustdoc]
run:
  .rs: rustc {file}
