names: [pyarrow]
builds:
  - pypi: pyarrow
tags: ["apache-arrow-{version}"]
