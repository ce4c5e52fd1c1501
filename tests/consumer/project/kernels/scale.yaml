kernels:
  scale: {problem_size: range.count, block_size: 32}
