kernels:
  faulty:
    tune: {STEP: [1, 2]}
    problem_size: n
    block_size: auto
    buffers: {out: n}
