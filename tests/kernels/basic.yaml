kernels:
  fill:
    tune:
      threads: {values: [32, 64, 128, 256, 512, 1024], default: 128}
      ITEMS: [1, 2, 3, 4, 8]
    restrictions:
      - threads * ITEMS <= 4096
      - ITEMS != 8 or n % 8 == 0
      - n != 13
    problem_size: n
    block_size: threads
    grid_divisor: threads * ITEMS
    buffers: {out: n}
  fixed_block:
    tune: {THREADS: [64, 128]}
    problem_size: n
    block_size: THREADS
  reverse:
    grid_size: 1
    block_size: 256
    shared_memory: 4 * n
  free_shape: {function: shape}
  auto_shape:
    function: shape
    problem_size: tag
    block_size: auto
    shared_memory: 100 * block.x
  saturating:
    function: shape
    block_size: max
    grid_size: saturate
    cooperative: true
    attributes: {cache_config: prefer_l1, shared_memory_carveout: 25}
  neighbours:
    problem_size: blocks
    block_size: 1
    cluster_size: 4
  baked:
    template: {VALUE: value}
    example: {value: 1}
    grid_size: 1
    block_size: 1
  weighted:
    inputs: {weights: "float[3]", scale: float, count: size_t}
    defines:
      WEIGHTS: weights
      SCALE: scale
      WIDTH: extent.sizes[1]
      SIGN: extent.sign
      LARGE: count > 1000
    example: {weights: [1, 2.5, -3], scale: 2, count: 1, extent: {sizes: [4, 5], sign: -1}}
    grid_size: 1
    block_size: 1
  lookup:
    tune: {VARIANT: [0, 1, 2]}
    symbols: [table, bias]
    grid_size: 1
    block_size: 1
  extensible:
    grid_size: 1
    block_size: 1
  keyed:
    function: shape
    inputs: {kind: int}
    tuning_key: {expression: "'keyed@' + kind"}
    tune: {threads: [32, 64, 128]}
    problem_size: tag
    block_size: threads
