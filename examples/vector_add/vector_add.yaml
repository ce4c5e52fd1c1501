kernels:
  vector_add:
    template: {T: float}
    tune:
      threads: {values: [64, 128, 256, 512, 1024], default: 256}
      ITEMS: [1, 2, 4, 8]
    problem_size: n
    block_size: threads
    grid_divisor: threads * ITEMS
    buffers: {c: n, a: n, b: n}
