kernels:
  count:
    tune: &space {threads: [256, 128, 64], ITEMS: [1, 2, 4]}
    restrictions: [n >= 0]
    problem_size: n
    block_size: threads
    grid_divisor: 1024 * threads * ITEMS
  conditional:
    function: count
    tune: *space
    problem_size: n
    block_size: threads
    grid_divisor: 1024 * threads * ITEMS
  count_3d:
    tune: *space
    problem_size: [n, ny, nz]
    block_size: threads
    grid_divisor: [16 * threads * ITEMS, 256 * ITEMS, 256]
  baked:
    function: count
    template: {ITEMS: n}
    example: {n: 1}
    grid_size: 1
    block_size: 256
  automatic:
    function: count
    template: {ITEMS: 1}
    block_size: auto
    grid_size: saturate
  saxpy: {problem_size: n, block_size: 256}
  tally:
    tune: *space
    tuning_key: count
    problem_size: n
    block_size: threads
    grid_divisor: 1024 * threads * ITEMS
