# Built for the target's CUDA_ARCHITECTURES, which are 80 and 90.
source: basic.cu
kernels:
  unasked_fill: {function: fill, defines: {ITEMS: 1}, problem_size: n, block_size: 32}
