source: main.cu
kernels:
  count_calls: {grid_size: 1, block_size: 1}
  blend: {problem_size: n, block_size: 128, auto: [kl_bake, kl_restrict]}
