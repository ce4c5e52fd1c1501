#include "arguments.kl.h"
#include "native.h"
#include "standard.h"
#include "standard.kl.h"

#include <cuda_fp16.h>

kl_status native_launch_vectors(double *out, const void *halves) {
    const __half2 pair(__half(0.f), __half(2.f));
    kl_status status = kl_launch_vectors(
        0, out, 1, make_float4(2, 0, 0, 3), make_uchar3(0, 0, 4), make_double2(0, 5), dim3(1, 6),
        __half(1.f), {pair.x, pair.y}, __nv_bfloat16(3.f), static_cast<const __half *>(halves));
    return status == KL_OK ? kl_synchronize(0) : status;
}

kl_status native_change_standard(void *memory, double *out) {
    Standard s = {2, {3, 4}, {5, 600, 7}, {8, 9}};
    cudaMemcpy(memory, &s, sizeof s, cudaMemcpyHostToDevice);
    kl_status status = kl_launch_change_standard(0, memory);
    cudaMemcpy(&s, memory, sizeof s, cudaMemcpyDeviceToHost);
    const auto [first, second, third] = s.parts;
    const double values[] = {s.z.real(), s.z.imag(),  s.w.real(), s.w.imag(),
                             1. * first, 1. * second, 1. * third};
    cudaMemcpy(out, values, sizeof values, cudaMemcpyHostToDevice);
    return status;
}
