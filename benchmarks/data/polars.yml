# Model-labelled. Each report is retold from https://github.com/pola-rs/polars/issues/ISSUE; docs/history.md has the format.
repo: pola-rs/polars
url: https://github.com/pola-rs/polars.git
head: "4db92c12c08c"
pairs:
  - issue: 15719
    reported: "04b00e613a04"
    fixes: ["0c2783a31dd9"]
    basis: test
    report: |
      # PanicException on exploding a list of lists whose entries are all `null`

      `list.get(0)` does the same on a column of `List(List(Int64))` with one `None`.

      ```
      PanicException: the offset of the new Buffer cannot exceed the existing length
      ```
  - issue: 15884
    reported: "c0b317904196"
    fixes: ["31041f9ff155"]
    basis: test
    report: |
      # PanicException: out of range when a lazy frame is collected

      The query has `with_columns` with `str.json_decode`, then `explode`, `rename`, another `with_columns` with `struct.field`, and `select`.

      ```
      thread 'polars-4' panicked at crates/polars-lazy/src/physical_plan/expressions/column.rs:122:40:
      range start index 5 out of range for slice of length 3
      ```
  - issue: 16405
    reported: "233386bf74ae"
    fixes: ["6db670da2159"]
    basis: test
    report: |
      # set_intersection of a List(Categorical) with a concat_list panics for nulls or an empty frame

      With a null, it goes back to at least 0.20.15. With an empty frame it is new in 0.20.27.

      ```
        File "/home/me/.venv/lib/python3.12/site-packages/polars/lazyframe/frame.py", line 1816, in collect
      pyo3_runtime.PanicException: called `Option::unwrap()` on a `None` value
      ```
  - issue: 16830
    reported: "318ec4056324"
    fixes: ["3fe4cfe4166e"]
    basis: test
    report: |
      # `index out of bounds` for one data set and one series of operations

      The steps are a `filter`, a `max().over(...)` with `fill_null`, a `filter` on `sum().over(...)`, and `floor`. The lazy API does not panic.
  - issue: 17446
    reported: "f73937ab5213"
    fixes: ["89489b7d68d8"]
    basis: test
    report: |
      # A join fails with assertion `left == right` failed: implementation error

      The right side of a left join has a null column cast to `Date`, and was made by `concat` of a frame with itself.

      ```
      thread 'polars-7' panicked at crates/polars-ops/src/chunked_array/gather/chunked.rs:84:5:
      assertion `left == right` failed: implementation error
        left: 1
       right: 2
      ```
  - issue: 18198
    reported: "d0475d7b6502"
    fixes: ["a8ce8352a902"]
    basis: test
    report: |
      # collect_schema and then concat enter unreachable code

      An empty `LazyFrame` is concatenated with itself and collected. It panics only if `collect_schema` was called first, and the same frame is used twice.

      ```
      found multiple sources; run comm_subplan_elim
      thread '<unnamed>' panicked at crates/polars-mem-engine/src/planner/lp.rs:678:20:
      internal error: entered unreachable code
      ```
  - issue: 19173
    reported: "be5a4b453ca7"
    fixes: ["0870a5dbe935"]
    basis: test
    report: |
      # `.group_by().agg()` panics on an empty dataframe

      The aggregation computes a regression's slope from sums of products, and uses it within another `sum`. It works until the frame is cut with `limit(0)`.

      ```
      thread 'polars-4' panicked at crates/polars-expr/src/expressions/group_iter.rs:51:37:
      called `Result::unwrap()` on an `Err` value: SchemaMismatch(ErrString("invalid series dtype: expected `List`, got `f64`"))
      ```
  - issue: 20572
    reported: "841c387d99d7"
    fixes: ["ddd7b05c9551"]
    basis: test
    report: |
      # Creating a frame with the Decimal datatype panics

      `pl.Decimal(scale=38, precision=18)` is given to `DataFrame` as a column's value.

      ```
      thread '<unnamed>' panicked at crates/polars-python/src/conversion/any_value.rs:341:14:
      called `Result::unwrap()` on an `Err` value: PyErr { type: <class 'AttributeError'>, value: AttributeError("'Decimal' object has no attribute 'as_tuple'"), traceback: None }
      ```
  - issue: 21032
    reported: "1993d59c31ca"
    fixes: ["a649a4c2770c"]
    basis: test
    report: |
      # A rolling `group_by` over time raises `PanicException` for an empty `DataFrame`

      `rolling` has a `Datetime` as its `index_column` and a `period` of two days, and is followed by `agg` with a `sum`.

      ```
      thread 'polars-0' panicked at crates/polars-time/src/windows/group_by.rs:262:20:
      index out of bounds: the len is 0 but the index is 0
      ```
  - issue: 21634
    reported: "6e6c97e5ded0"
    fixes: ["7f104b695714"]
    basis: test
    report: |
      # An empty aggregation panics for some groups and numbers of rows

      `group_by` on a column and the literal `True`, with an empty `agg()`, works for 999 rows and not for 1,000.

      ```
      thread '<unnamed>' panicked at crates/polars-mem-engine/src/executors/group_by_partitioned.rs:158:37:
      called `Result::unwrap()` on an `Err` value: ShapeMismatch(ErrString("series used as keys should have the same length as the DataFrame"))
      stack backtrace:
         0: rust_begin_unwind
         1: core::panicking::panic_fmt
         2: core::result::unwrap_failed
         3: polars_mem_engine::executors::group_by_partitioned::PartitionGroupByExec::execute_impl
      ```
  - issue: 22495
    reported: "506319eccbff"
    fixes: ["96bbf1910fbc"]
    basis: test
    report: |
      # Series.str.to_date(fmt, strict=False) raises PanicException for some numeric strings

      With the format `%Y-%m-%d`, a string such as `31/12/2022` panics; up to 1.27 it gave null. It takes a string with as many digits and separators as the format has.
  - issue: 23307
    reported: "9c1adb342b4c"
    fixes: ["2f53652d5e6c"]
    cause: "6bdb3cf8ad67"
    basis: test
    report: |
      # A filter after a join with `coalesce=True` panics

      The keys of the left join are `Int8` and `Int16`, and the filter is on a column of the right side.

      ```
      pyo3_runtime.PanicException: assertion failed: get_lhs_column_keys_iter().all(|x| x.is_some())
      ```
  - issue: 24489
    reported: "1dc7792dcbe5"
    fixes: ["3f69204a1789"]
    basis: test
    report: |
      # The streaming engine panics with "entered unreachable code"

      The lazy query filters, takes a `diff` of a datetime, compares it with a `timedelta`, calls `fill_null` and `cum_sum`, and groups by the result.
  - issue: 25699
    reported: "d28f504175b3"
    fixes: ["b394b2d15e50"]
    basis: test
    report: |
      # Regression in 1.36.0: `.collect()` of an as-of join enters unreachable code

      ```
      thread '<unnamed>' (12997942) panicked at crates/polars-plan/src/plans/ir/inputs.rs:247:24:
      internal error: entered unreachable code
      stack backtrace:
         0: __rustc::rust_begin_unwind
         1: core::panicking::panic_fmt
         2: core::panicking::panic
         3: polars_plan::plans::ir::inputs::<impl polars_plan::plans::ir::IR>::inputs
         4: polars_plan::plans::optimizer::optimize
         5: polars_lazy::frame::LazyFrame::optimize_with_scratch
         6: polars_lazy::frame::LazyFrame::to_alp_optimized
         7: polars_lazy::frame::LazyFrame::collect_with_engine
      ```
  - issue: 26294
    reported: "339a11671ba9"
    fixes: ["ada184382e05"]
    basis: test
    report: |
      # A scalar key expression trips a debug_assert in `PartitionBy`

      `sink_parquet` is given a `PartitionBy` with `key=1`.

      ```
      thread 'async-executor-1' (850872) panicked at crates/polars-core/src/frame/column/mod.rs:656:9:
      assertion failed: check_bounds(indices, self.len() as IdxSize).is_ok()
      ```
  - issue: 28127
    reported: "7b05d67937a6"
    fixes: ["ce41befc9623"]
    basis: test
    report: |
      # filter, slice and collect panic

      A `LazyFrame` with a `filter` on a literal, a `select` and a `slice` is joined with itself.

      ```
      found multiple sources; run comm_subplan_elim
      thread '<unnamed>' (78109) panicked at crates/polars-plan/src/plans/ir/inputs.rs:107:24:
      internal error: entered unreachable code
      ```
  - issue: 28182
    reported: "0df0c25d4db8"
    fixes: ["d4891add9bff"]
    basis: test
    report: |
      # shift panics on a List(Object) column

      The column held a solver's variables, but any `List(Object)` seems to do it.
  - issue: 28932
    reported: "df599052daf9"
    fixes: []
    basis: open
    report: |
      # `PanicException` from `.item()` for a null in `List[struct]`

      `list.item()` works for lists of integers, and `list.first()` works for both.

      ```
      thread '<unnamed>' (21164) panicked at crates\polars-core\src\chunked_array\mod.rs:619:9:
      set_outer_validity should be used for struct types
      ```
