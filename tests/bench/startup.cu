// Thirty kernels whose headers take far longer to compile than they do.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>

namespace cg = cooperative_groups;

template <int STAGE>
__global__ void stage(int n, __nv_bfloat16 *values) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float own = i < n ? __bfloat162float(values[i]) + STAGE : 0;
    float sum = cg::reduce(warp, own, cg::plus<float>());
    if (i < n)
        values[i] = __float2bfloat16(own / (1 + fabsf(sum)));
}
