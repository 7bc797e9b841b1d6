names: [polars]
builds:
  - pypi: polars
tags: ["py-{version}"]
