# Built with the folder wisdom/ and for the architectures 80 and 90a.
source: basic.cu
kernels:
  ahead_fill:
    function: fill
    tuning_key: fill
    tune:
      threads: {values: [32, 64, 128, 256, 512, 1024], default: 128}
      ITEMS: [1, 2, 3, 4, 8]
    restrictions: [ITEMS != 4 or n % 4 == 0]
    problem_size: n
    block_size: threads
    grid_divisor: threads * ITEMS
  ahead_baked:
    function: baked
    template: {VALUE: value}
    example: {value: 7}
    grid_size: 1
    block_size: 1
  ahead_by_device:
    function: baked
    template: {VALUE: device.compute_capability}
    grid_size: 1
    block_size: 1
  ahead_lookup:
    function: lookup
    tune: {VARIANT: [0, 1, 2]}
    symbols: [table, bias]
    grid_size: 1
    block_size: 1
  ahead_optional:
    headers: [optional.h]
    function: baked
    template: {VALUE: 1}
    grid_size: 1
    block_size: 1
  ahead_wrapped: {function: fill, defines: {ITEMS: 1}, problem_size: n, block_size: 128}
