source: every_key.cu
defaults:
  options: [-DFROM_OPTION=1]
  headers: [prelude.h]
kernels:
  scale_f32:
    function: scale
    tuning_key: scale
    template: {T: float}
    tune:
      threads: {values: [32, 64, 128], default: 64, priors: [1, 2, 1], macro: false}
      ITEMS: {from: 1, to: 3, step: 2}
    set: {tile: threads * ITEMS}
    inputs: {factor: int}
    defines: {FACTOR: factor, ACCUMULATOR: {text: double}}
    example: {factor: 2}
    restrictions: [tile <= 256]
    problem_size: n
    block_size: threads
    grid_divisor: tile
    attributes: {shared_memory_carveout: 50}
    buffers: {y: n, x: n}
    tolerance: {atol: 1e-6, rtol: 1e-5}
    symbols: [offsets]
  total:
    signature: [int, int *]
    problem_size: n
    block_size: auto
    grid_size: saturate
    shared_memory: 4 * block.x
    cooperative: true
  add: &add
    template: {Ts: [int, float]}
    arg_names: [whole, fraction]
    block_size: 1
    grid_size: 1
  add_in_cluster: {<<: *add, function: add, grid_size: 2, cluster_size: 2}
  count_f32: {}
