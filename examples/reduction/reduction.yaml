kernels:
  sum:
    block_size: auto
    grid_size: saturate
    cooperative: true
    shared_memory: 8 * block.x
