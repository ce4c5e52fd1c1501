kernels:
  scale:
    tune: {threads: [32, 64]}
    restrictions: [a != 2.5]
    problem_size: n
    block_size: threads
