names: [torch, pytorch]
skip_frames:
  - '^(?:c10::TensorImpl|at::TensorBase)::'
