defaults:
  auto: false
  options: [-DBOTH=__device__]
  grid_size: 1
  block_size: 1
  symbols: [step, total]
  tune: {AMOUNT: [1, 2]}
kernels:
  add: {}
  report: {symbols: []}
  bump: {}
  awkward: {tune: {AMOUNT: [1, 2, 3]}}
  bump_apart: {function: bump, defines: {OTHER: 1}}
  typed:
    function: baked
    defines: {N: n, SEED: seed, OFFSET: offset, SMALL: sizes.small, WIDE: sizes.wide, TWICE: 2 * n}
    example: {n: 1, seed: 1, offset: -1, sizes: {small: 1, wide: 1}}
    tune: {AMOUNT: ~}
  halve: {}
  square_less: {}
  rows: {grid_size: ~, block_size: ~}
  extended:
    tune: {AMOUNT: ~, threads: [64, 128]}
    grid_size: ~
    block_size: threads
    problem_size: n
    buffers: {out: n, in: n}
  extended_bump: {}
  asks_the_system: {}
