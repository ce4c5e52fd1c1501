defaults:
  auto: false
  problem_size: n
  block_size: 64
kernels:
  update:
    inputs: {scale: float}
    defines: {SCALE: scale}
    example: {scale: 1}
    tune: {threads: [32, 64, 128, 256], EFFORT: [300, 0]}
    restrictions: [threads * EFFORT <= 38400, threads <= n]
    block_size: threads
    buffers: {y: n, x: n}
  flawed:
    tune: {MODE: {from: 0, to: 8}}
    buffers: {out: n, in: n}
  inexact_f32: &inexact
    function: inexact
    template: {T: float}
    tune: {ERROR: [0.0, 1e-6, 1e-3, 1e-2]}
    buffers: {out: n}
  inexact_f64: {<<: *inexact, template: {T: double}}
  tolerant: {<<: *inexact, tolerance: {atol: 0, rtol: 2e-6 * n}}
  aliased:
    tune: {VARIANT: [0, 1]}
    problem_size: 1
    block_size: 1
    buffers: {whole: 20, part: 15, same: 5}
  indirect: {problem_size: 1, block_size: 1}
  # 10^9 combinations, of which one in a thousand is valid.
  wide:
    tune:
      a: {from: 1, to: 1000}
      b: {from: 1, to: 1000}
      c: {from: 1, to: 1000}
    restrictions: ["(a + 7 * b + 13 * c) % 1000 == 21"]
    block_size: 1 + a % 64
    grid_size: 1
    buffers: {out: n}
  subtle:
    tune: {MODE: [0, 1, 2, 3]}
    restrictions: [MODE < limit]
