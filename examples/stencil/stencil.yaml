defaults:
  function: sweep
  template:
    Functor: Diffusion<real>
    Fields: [real *, const real *, real]
  arg_names: [tendency, field, viscosity]
  tune:
    block_size_x: {values: [32, 64, 128, 256], default: 64}
    block_size_y: {values: [1, 2, 4, 8], default: 4}
    block_size_z: [1, 2, 4]
    TILE_X: [1, 2, 4]
    TILE_Y: [1, 2, 4]
    TILE_Z: {values: [1, 2, 4, 8], default: 4}
    UNROLL_Z: [true, false]
    CONTIGUOUS_Y: [true, false]
    READ_ONLY_CACHE: [false, true]
    BLOCKS_PER_SM: [1, 2, 4, 8]
  set:
    threads: block_size_x * block_size_y * block_size_z
    cells: grid.plane_stride * (grid.nz + 2 * grid.ghost)
  restrictions:
    - threads * BLOCKS_PER_SM <= device.max_threads_per_multiprocessor
    - TILE_X * TILE_Y * TILE_Z <= 16
  problem_size: [grid.nx, grid.ny, grid.nz]
  grid_divisor: [block_size_x * TILE_X, block_size_y * TILE_Y, block_size_z * TILE_Z]
  buffers: {tendency: cells, field: cells}
  example:
    grid: {nx: 256, ny: 256, nz: 128, ghost: 2, row_stride: 260, plane_stride: 67600}

kernels:
  stencil_f32:
    defines: &baked
      real: {text: float}
      NX: grid.nx
      NY: grid.ny
      NZ: grid.nz
      GHOST: grid.ghost
      ROW_STRIDE: grid.row_stride
      PLANE_STRIDE: grid.plane_stride
  stencil_f64:
    defines: {<<: *baked, real: {text: double}}
