klgen_add_kernels(called_below ../table.yaml)
