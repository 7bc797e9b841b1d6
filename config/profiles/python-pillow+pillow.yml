names: [pillow, PIL]
builds:
  - pypi: pillow
