/* Where CUDA 12 has what <cuda/std/cstdint> replaces. */
#include <stdint.h>
