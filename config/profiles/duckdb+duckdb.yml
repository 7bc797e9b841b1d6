names: [duckdb]
run:
  .sql: duckdb < {file}
