names: [duckdb]
programs: [duckdb]
builds:
  - {pypi: duckdb-cli, programs: [duckdb]}
  - pypi: duckdb
run:
  .sql: duckdb < {file}
