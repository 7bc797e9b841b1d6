builds:
  - pypi: onnxruntime
