names: [tensorflow, tf]
builds:
  - pypi: tensorflow-cpu
