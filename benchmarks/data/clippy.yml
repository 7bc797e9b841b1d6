# Model-labelled. Each report is retold from https://github.com/rust-lang/rust-clippy/issues/ISSUE; docs/history.md has the format.
repo: rust-lang/rust-clippy
url: https://github.com/rust-lang/rust-clippy.git
head: "e57f468d8f07"
pairs:
  - issue: 2496
    reported: "adb8f7ee4b9d"
    fixes: ["3138c7a8c424", "3045f432c7d1"]
    basis: cited
    report: |
      # Panic with 'index out of bounds' in loops.rs

      A generic function loops over a range, and passes the loop's variable to a trait's function; the trait also has a method named `index`. A plain build works.

      ```
      thread 'rustc' panicked at 'index out of bounds: the len is 1 but the index is 1', /Users/me/.cargo/registry/src/github.com-1ecc6299db9ec823/clippy_lints-0.0.187/src/loops.rs:1628:29
      ```
  - issue: 2689
    reported: "0c665f4a31fc"
    fixes: ["f97c38de9427", "41f23f5b4d8f"]
    basis: cited
    report: |
      # Crash: "byte index 50 is out of bounds of ` static ONCE: Once = ONCE_INIT;`"

      Clippy 0.0.195 crashes on the `v3-master` branch of `clap`.

      ```
      thread 'main' panicked at 'byte index 50 is out of bounds of `                static ONCE: Once = ONCE_INIT;`', libcore/str/mod.rs:2256:9
      stack backtrace:
         8: core::panicking::panic_fmt
                   at libcore/panicking.rs:71
         9: core::str::slice_error_fail
                   at libcore/str/mod.rs:0
      ```
  - issue: 2727
    reported: "77de1000d7ec"
    fixes: ["c6e35eae534e", "be3cba88524a"]
    basis: inferred
    report: |
      # Panic in clippy_lints::utils::higher::range

      Clippy 0.0.196 panics on futures 0.1.21.

      ```
      thread 'main' panicked at 'index out of bounds: the len is 1 but the index is 1', /home/me/.cargo/registry/src/github.com-1ecc6299db9ec823/clippy_lints-0.0.196/src/utils/higher.rs:76:32
      stack backtrace:
         9: core::panicking::panic_bounds_check
                   at libcore/panicking.rs:58
        10: clippy_lints::utils::higher::range
        11: <clippy_lints::ranges::Pass as rustc::lint::LateLintPass<'a, 'tcx>>::check_expr
      ```
  - issue: 4480
    reported: "28a8a6a4834d"
    fixes: ["aeadf1562c02", "17d445b66d76"]
    basis: cited
    report: |
      # Index out of bounds at clippy_lints/src/misc_early.rs:413:38

      For about a week, clippy has panicked on a large private crate of ours.

      ```
      thread 'rustc' panicked at 'index out of bounds: the len is 0 but the index is 18446744073709551612', src/tools/clippy/clippy_lints/src/misc_early.rs:413:38
      ```
  - issue: 6153
    reported: "8d9a485ef11c"
    fixes: ["7118d37bf8ea", "cf81975d7765"]
    basis: cited
    report: |
      # An ICE from clippy, where cargo build is fine

      It began with the new release, on the rustbus project. There is no small example.

      ```
      thread 'rustc' panicked at 'index out of bounds: the len is 2 but the index is 2', /rustc/18bf6b4f01a6feaf7259ba7cdae58031af1b7b39/src/librustc_infer/infer/canonical/substitute.rs:75:41
      stack backtrace:
         2: core::panicking::panic_bounds_check
         3: rustc_middle::ty::fold::<impl rustc_middle::ty::context::TyCtxt>::replace_escaping_bound_vars::{{closure}}
         4: <rustc_middle::ty::fold::BoundVarReplacer as rustc_middle::ty::fold::TypeFolder>::fold_region
         5: rustc_middle::ty::fold::TypeFoldable::fold_with
      ```
  - issue: 6840
    reported: "454515040a58"
    fixes: ["8a5f98a0e410", "9707599714c7", "e812a8abdebd", "e322c773e3db", "b27cbda32b67"]
    basis: cited
    report: |
      # v1.50.0 has an ICE that v1.49.0 does not

      `cargo clippy` crashes on the `rule_graph` crate of Pants. A recent nightly does too.
  - issue: 10005
    reported: "73efce9ee6e9"
    fixes: ["641ced4eb96d", "7ae5c81e9f90"]
    basis: cited
    report: |
      # Panic with 'index out of bounds' at clippy_lints/src/functions/result.rs:97:16

      ```
      thread '<unnamed>' panicked at 'index out of bounds: the len is 0 but the index is 0', src/tools/clippy/clippy_lints/src/functions/result.rs:97:16
      ```
  - issue: 11099
    reported: "9e57657b796c"
    fixes: ["fca1f9aec544", "8d258c15080f", "c2aaa622eb1b"]
    basis: cited
    report: |
      # ICE: 'index out of bounds: the len is 0 but the index is 0' in unnecessary_literal_unwrap.rs

      Found in a real project. It is enough to call `unwrap_or_default()` on `None::<i32>`.

      ```
      thread 'rustc' panicked at 'index out of bounds: the len is 0 but the index is 0', src/tools/clippy/clippy_lints/src/methods/unnecessary_literal_unwrap.rs:81:36
      ```
  - issue: 11422
    reported: "19eaafb920da"
    fixes: ["3de0f19c41cb", "563abf965145"]
    basis: cited
    report: |
      # ICE in implied_bounds_in_impl

      One of rustc's own tests, tests/ui/impl-trait/issues/issue-49376.rs, crashes clippy. Its functions return `impl PartialOrd + PartialEq + Debug`, `impl Add + Sub + Mul + Div`, and traits with a parameter `T = Self`.
  - issue: 11755
    reported: "902c79c654b4"
    fixes: ["789bc73d8a70", "294df80e2cdf"]
    basis: cited
    report: |
      # Index out of bounds in unused_enumerate_index.rs

      ```
        23:     0x7fbae900ecff - <rustc_lint[9b82381af560af5d]::late::LateContextAndPass<rustc_lint[9b82381af560af5d]::late::RuntimeCombinedLateLintPass> as rustc_hir[6eb0c9a90e014d38]::intravisit::Visitor>::visit_block
      ```
  - issue: 12171
    reported: "6aa5f1ac6ff7"
    fixes: ["c529b70e14b2", "ac87b0cb73dc"]
    basis: cited
    report: |
      # ICE: `src/tools/clippy/clippy_lints/src/mut_reference.rs`

      ```
      thread 'rustc' panicked at src\tools\clippy\clippy_lints\src\mut_reference.rs:58:82:
      called `Option::unwrap()` on a `None` value
      ```
  - issue: 12253
    reported: "60cb29c5e4f9"
    fixes: ["7dfa6ced9b82", "c4d11083d9ee"]
    basis: cited
    report: |
      # ICE: `TryFromIntError(())` in `index_slicing`

      ```
        29:     0x7f9d13361527 - rustc_lint[ad3a80d67f2621aa]::late::check_crate::{closure#0}
        30:     0x7f9d13361775 - rustc_lint[ad3a80d67f2621aa]::late::check_crate
      ```
  - issue: 13838
    reported: "968669b00a22"
    fixes: ["77c9dddecb91", "ad695da7d2c1"]
    basis: cited
    report: |
      # An ICE in literal_string_with_formatting_args for `{…}`

      The string is the argument of `expect`, and its three dots are one Unicode character.

      ```
      thread 'rustc' panicked at clippy_lints\src\literal_string_with_formatting_args.rs:111:39:
      byte index 4 is not a char boundary; it is inside '…' (bytes 2..5) of ` {…}`
      ```
  - issue: 14007
    reported: "197d58d59171"
    fixes: ["b83762c57818", "277bf089b36d", "e35330cabeaf", "a7fb37c1d832", "17f9344a9689"]
    basis: cited
    report: |
      # A bug in the compiler

      ```
      thread 'rustc' panicked at src\tools\clippy\clippy_lints\src\literal_string_with_formatting_args.rs:127:40:
      byte index 2 is not a char boundary; it is inside 'и' (bytes 1..3) of `{и}`
      ```
  - issue: 14572
    reported: "f74d7ce81371"
    fixes: []
    basis: open
    report: |
      # internal compiler error: cstore_impl.rs:698:32: uninterned StableCrateId: StableCrateId(0)

      ```
        22:     0xe8ae47f6ebdc - rustc_query_impl[3a2e535b9c873a5e]::plumbing::force_from_dep_node
      ```
  - issue: 15657
    reported: "e9b70454e4c9"
    fixes: ["467efe0cf6f3", "6e12c54bcddb"]
    basis: cited
    report: |
      # The lint len_zero panics with an index out of bounds

      `cargo clippy` crashes on the gm-quic project.

      ```
      thread 'rustc' (3498856) panicked at src/tools/clippy/clippy_lints/src/len_zero.rs:374:36:
      index out of bounds: the len is 0 but the index is 0
      stack backtrace:
         0: __rustc::rust_begin_unwind
         1: core::panicking::panic_fmt
         2: core::panicking::panic_bounds_check
         3: clippy_lints::len_zero::parse_len_output
         4: <clippy_lints::len_zero::LenZero as rustc_lint::passes::LateLintPass>::check_impl_item
      ```
