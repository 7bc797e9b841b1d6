names: [torch, pytorch]
