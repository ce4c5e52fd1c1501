kernels:
  matmul:
    tune:
      block_size_x: [16, 32]
      block_size_y: {values: [4, 8, 16], default: 16}
      ROWS: [1, 2, 4, 8]
      COLUMNS: [1, 2, 4, 8]
      DEPTH: {values: [8, 16, 32], default: 16}
    set:
      tile_m: block_size_y * ROWS
      tile_n: block_size_x * COLUMNS
    restrictions:
      - (tile_m + 4 + tile_n) * DEPTH * 4 <= device.max_shared_memory_per_block
      - ROWS <= 4 * COLUMNS and COLUMNS <= 4 * ROWS
    problem_size: [n, m]
    grid_divisor: [tile_n, tile_m]
    buffers: {c: m * n, a: m * k, b: k * n}
