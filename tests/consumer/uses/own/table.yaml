source: table.cuh
kernels:
  scaled: {}
