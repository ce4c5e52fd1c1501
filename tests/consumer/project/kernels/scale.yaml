kernels:
  scale: {problem_size: range.count, tune: {threads: [32, 64]}, block_size: threads}
