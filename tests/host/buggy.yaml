kernels:
  buggy: {template: {THREADS: 64}, block_size: 64, grid_size: 1, shared_memory: 256}
