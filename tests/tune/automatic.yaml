defaults:
  problem_size: n
  block_size: 64
kernels:
  indices: {problem_size: [nx, ny], block_size: [8, 4]}
  weighted:
    function: inner::weighted
    template: {T: float, STEP: step}
    tune: {step: [1, 2]}
    problem_size: grid.nx
  pack: {template: {Numbers: [char, long]}, arg_names: [a, b], grid_size: 3}
  by_default: {}
  overloaded: {signature: [int, const char *, int *, float]}
  through_helper: {}
  through_shared: {}
  through_global: {}
  spins: {}
  takes_tickets: {}
  adds_floats: {}
  prints: {}
  follows: {}
  mean: {}
  low_bits: {}
  counts_in_block: {}
  with_lambda: {}
  remainders: {buffers: {out: n}}
  fragile: {buffers: {out: n}, auto: kl_bake}
  tuned_remainders:
    {function: remainders, buffers: {out: n}, tune: {threads: [64, 32]}, block_size: threads}
  clashing: {problem_size: ~, block_size: ~}
  sized_at_launch: {function: indices, problem_size: ~, block_size: ~}
  by_occupancy: {function: through_helper, block_size: auto}
  by_nvcc: {function: indices, problem_size: [nx, ny], block_size: [8, 4], compiler: nvcc}
  only_bakes: {function: through_helper, auto: kl_bake}
  as_written: {function: through_helper, auto: false}
