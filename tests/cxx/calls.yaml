defaults: {grid_size: 1, block_size: 1, symbols: []}
kernels:
  power:
    include: blocks.yaml
    for: {POWER: [2, 3], T: [float, double]}
    grid_size: ~
    problem_size: span.last - span.first
    tuning_key: {expression: "'power' + POWER + '@' + T"}
  choose:
    symbols: [window]
    for:
      - {R: geo::Rounding::down, S: geo::left, W: geo::Box::Wall::far}
      - {R: geo::Rounding::up, S: [geo::left, geo::right], W: geo::Box::Wall::near}
  put:
    for: {T: [float, unsigned char]}
  add_parts:
    for: {BONUS: [0, -5], T: [int, float]}
  transform:
    for: {F: [ops::Scale, ops::Sum]}
  plain:
  mixed:
    for: {T: [geo::Side, geo::Rounding, unsigned]}
