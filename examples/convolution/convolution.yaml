kernels:
  convolution:
    function: convolve
    tune:
      block_size_x: {from: 16, to: 256, step: 16}
      block_size_y: {values: [1, 2, 4, 8, 16], default: 16}
      COLUMNS: [1, 2, 3, 4]
      ROWS: [1, 2, 3, 4, 6, 8]
      STAGED: [1, 0]
      PADDING: [0, 2]
      READ_ONLY_CACHE: [0, 1]
    set:
      tile_width: block_size_x * COLUMNS
      tile_height: block_size_y * ROWS
    restrictions:
      - block_size_x * block_size_y <= 1024
      - ROWS * COLUMNS <= 16
      - STAGED == 1 or PADDING == 0
      - STAGED * (tile_height + 14) * (tile_width + 14 + PADDING) * 4 <= device.max_shared_memory_per_block
    problem_size: [width, height]
    grid_divisor: [tile_width, tile_height]
    buffers:
      output: width * height
      input: (width + 14) * (height + 14)
