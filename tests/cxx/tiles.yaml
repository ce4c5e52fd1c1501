kernels:
  tile:
    include: blocks.yaml
    for:
      F:
        - ops::Fill<T>
        - ops::Add<T, geo::Rounding::down>
        - ops::Add<T, geo::Rounding::up>
      T: [float, double]
    tune:
      threads: {values: [64, 32, F::wants.block, 2048], default: F::wants.block}
    problem_size: n
    tuning_key: {expression: "F::wants.name + '@' + T"}
