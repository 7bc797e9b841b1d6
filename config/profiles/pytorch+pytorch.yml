names: [torch, pytorch]
builds:
  - conda: pytorch-cpu
skip_frames:
  - '^(?:c10::TensorImpl|at::TensorBase)::'
  - '^at::Tensor::(?:size|sizes|stride|dim|numel|data_ptr)$'
