programs: [ty]
builds:
  - pypi: ty
run:
  .py: ty check {file}
