// The start-up benchmark's kernels, as nvcc builds them.
#include "../bench/startup.cu"

template <int STAGE>
static void launch_from(int n, __nv_bfloat16 *values) {
    stage<STAGE><<<(n + 255) / 256, 256>>>(n, values);
    if constexpr (STAGE + 1 < 30)
        launch_from<STAGE + 1>(n, values);
}

extern "C" int native_stages(int n, void *values) {
    launch_from<0>(n, static_cast<__nv_bfloat16 *>(values));
    return cudaGetLastError();
}
