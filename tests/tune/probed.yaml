defaults:
  auto: false
  tune: {SPEED: [0, 1, 2]}
  problem_size: n
  block_size: 64
  buffers: {out: n}
kernels:
  sound: &mapped {function: mapped, template: {FLAW: NONE}, buffers: {in: n}}
  lost_tail: {<<: *mapped, template: {FLAW: LOST_TAIL}}
  needs_alignment: {<<: *mapped, template: {FLAW: NEEDS_ALIGNMENT}}
  ignores_flag: {<<: *mapped, template: {FLAW: IGNORES_FLAG}}
  ignores_member: {<<: *mapped, template: {FLAW: IGNORES_MEMBER}}
  skips_zeros: {<<: *mapped, template: {FLAW: SKIPS_ZEROS}}
  assumes_positive: {<<: *mapped, template: {FLAW: ASSUMES_POSITIVE}}
  pitched:
    tune: {threads: [8, 16]}
    set: {cells: grid.plane * (grid.nz + 2 * grid.ghost)}
    problem_size: [grid.nx, grid.ny, grid.nz]
    block_size: threads
    buffers: {out: ~, sum: cells, in: cells}
  gathered: {buffers: {indices: n, table: size}}
  by_kind: {buffers: {kinds: n}}
  particles: {}
  counted: {}
  staged: {buffers: {work: (SPEED + 1) * n}, scratch: [work]}
  adds_past_end: {<<: *mapped, template: {FLAW: ADDS_PAST_END}}
  binned: {buffers: {edges: 8, in: n, ticket: 1, last: 1}, sorted: [edges]}
  blended: {buffers: {bias: n}}
