// nvcc builds this, and klgen does not take it.
#pragma nv_diag_suppress 20208
__global__ void kernel_of_a_long_double(long double, int *x) {
    *x += 1;
}

void unreadable_step(int *x) {
    kernel_of_a_long_double<<<1, 1>>>(0, x);
}
