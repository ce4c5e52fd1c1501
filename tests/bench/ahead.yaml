# The kernel `count` again, with its 30 records and its cubins embedded.
source: bench.cu
kernels:
  count_ahead:
    function: count
    tune: {threads: [256, 128, 64], ITEMS: [1, 2, 4]}
    restrictions: [n >= 0]
    problem_size: n
    block_size: threads
    grid_divisor: 1024 * threads * ITEMS
