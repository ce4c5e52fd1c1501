defaults:
  function: axpy
  tune:
    threads: {values: [64, 128, 256], default: 256, priors: [1, 1, 2]}
    ITEMS: {from: 1, to: 4}
  set: {tile: threads * ITEMS}
  defines: {FIRST: range.begin}
  example: {range.begin: 0}
  restrictions:
    - tile <= 512
  problem_size: range.end - range.begin
  block_size: threads
  grid_divisor: tile
  buffers: {x: range.end, y: range.end}
  options: [--use_fast_math]
kernels:
  axpy_f32: {template: {T: float}, tuning_key: axpy<float>}
