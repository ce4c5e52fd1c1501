# A starting point: review the sizes and the values. docs/spec.md explains each key.
source: ${source}
kernels:
${kernels}