programs: [jq]
builds:
  - conda: jq
run:
  .jq: jq -n -f {file}
