/* CUDA's qualifiers, as libclang reports them. */
#undef __global__
#undef __device__
#undef __constant__
#undef __shared__
#undef __managed__
#undef __host__
#undef __grid_constant__
#undef __launch_bounds__
#undef __cluster_dims__
#undef __block_size__
#undef __maxnreg__
#define __global__ __attribute__((annotate("global")))
#define __device__ __attribute__((annotate("device")))
#define __constant__ __attribute__((annotate("constant")))
#define __shared__ __attribute__((annotate("shared")))
#define __managed__ __attribute__((annotate("managed")))
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __block_size__(...)
#define __maxnreg__(...)
