kernels:
  raise:
    for: {POWER: [2, 3], T: [float, double]}
    tune: {threads: [128, 64, 256]}
    problem_size: span.last - span.first
    block_size: threads
    buffers: {x: span.last, y: span.last}
