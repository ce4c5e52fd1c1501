defaults: {grid_size: 1, block_size: 1}
kernels:
  scalars:
  names: {block_size: ~}
  vectors:
  records: {function: physics::records}
  handles:
  takes_int: {function: overloaded, signature: [double *, int]}
  takes_float: {function: overloaded, signature: [double *, float]}
  generic:
    template: {T: float, M: Mode::On, Rest: [short, T]}
    arg_names: [first, second]
    tune: {ACCUMULATOR: [float, unsigned char]}
