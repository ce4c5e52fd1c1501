kernels:
  axpy: {problem_size: n, block_size: 256}
  product: {problem_size: [n, n], block_size: [16, 16]}
