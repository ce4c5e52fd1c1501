#include "arguments.kl.h"
#include "native.h"

#include <cuda_fp16.h>

kl_status native_launch_vectors(double *out, const void *halves) {
    const __half2 pair(__half(0.f), __half(2.f));
    kl_status status = kl_launch_vectors(
        0, out, 1, make_float4(2, 0, 0, 3), make_uchar3(0, 0, 4), make_double2(0, 5), dim3(1, 6),
        __half(1.f), {pair.x, pair.y}, __nv_bfloat16(3.f), static_cast<const __half *>(halves));
    return status == KL_OK ? kl_synchronize(0) : status;
}
