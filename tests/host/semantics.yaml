kernels:
  indices: {block_size: [5, 3, 2], grid_size: [2, 3, 2]}
  barriers: {block_size: 100, grid_size: 3, shared_memory: 1600}
  shuffles: {block_size: [8, 10], grid_size: 2}
  votes: {block_size: 64, grid_size: 2}
  atomics: {block_size: 96, grid_size: 4}
  spins: {block_size: 64, grid_size: 2}
  lockstep: {block_size: 64, grid_size: 2}
  groups: {block_size: [16, 8], grid_size: 2}
  integers: {block_size: 128, grid_size: 2}
  conversions: {block_size: 128, grid_size: 2}
  mathematics: {block_size: 128, grid_size: 1}
  halves: {block_size: 128, grid_size: 4}
  grids: {block_size: 40, grid_size: 4, cooperative: true}
