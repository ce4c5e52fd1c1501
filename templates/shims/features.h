// CUDA 12's <cuda/std/...> asks for this wherever __linux__ is defined, and needs nothing from it.
