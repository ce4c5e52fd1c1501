// Prints a checksum after each launch, which must not depend on who runs the kernels.
#include <cstdio>
#include <type_traits>
#include <vector>

#if __has_include("shared.kl.h")
#include "shared.kl.h"
#define HAS_LAUNCHERS
#endif

void other_step(int n, int *x);
void unreadable_step(int *x);

__constant__ int factors[2];
__device__ int calls;
namespace deep {
static __device__ int bias = 3;
}

static __global__ void step(int n, int *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = x[i] * 3 % 1000;
}

namespace {
struct Add {
    int amount;
    __device__ int operator()(int value) const {
        return value + amount;
    }
};

__global__ void hidden(int n, int *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef __CUDA_ARCH__
    if (i < n)
        x[i] ^= __CUDA_ARCH__;
#endif
}
} // namespace

template <class F>
__global__ void apply(int n, F f, int *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = f(x[i]);
}

__global__ void scale(int n, int *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = (x[i] * factors[i % 2] + deep::bias) % 1000;
}

template <bool ADDS>
__global__ void tagged(int *x, std::integral_constant<bool, ADDS>) {
    *x += ADDS;
}

__global__ void count_calls() {
    calls++;
}

struct Pair {
    const int *from;
    int *to;
};

__global__ void blend(int n, Pair pair, unsigned modulus) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int round = 0; round < 64; round++)
        pair.to[i] = (pair.to[i] * 5 + pair.from[i]) % modulus;
}

__global__ void with_static(int *x) {
    static int own;
    *x += ++own;
}

__global__ void with_much_shared_memory(int *x) {
    extern __shared__ int memory[];
    memory[15000] = *x;
    __syncthreads();
    *x = memory[15000] + 1;
}

enum {
    N = 1 << 20,
    BLOCKS = N / 128
};

static int *x, *y;

static void show(const char *what) {
    int error = cudaGetLastError();
    std::vector<int> values(N);
    cudaDeviceSynchronize();
    cudaMemcpy(values.data(), x, sizeof(int) * N, cudaMemcpyDeviceToHost);
    unsigned sum = 0;
    for (int value : values)
        sum = sum * 31 + value;
    printf("%s: error %d, sum %u\n", what, error, sum);
}

static void use_constants(cudaStream_t stream) {
    const int values[] = {2, 3, 5, 7, 11};
    cudaMemcpyToSymbol(factors, values, sizeof factors);
    scale<<<BLOCKS, 128>>>(N, x);
    show("a constant");
    cudaMemcpyToSymbol(factors, values + 2, sizeof(int), sizeof(int));
    cudaMemcpyToSymbol(deep::bias, values + 4, sizeof(int));
    scale<<<BLOCKS, 128, 0, stream>>>(N, x);
    cudaMemcpyToSymbolAsync(factors, values + 3, sizeof factors, 0, cudaMemcpyHostToDevice, stream);
    scale<<<BLOCKS, 128, 0, stream>>>(N, x);
    show("later writes");
    void *address = nullptr;
    cudaGetSymbolAddress(&address, factors);
    for (int i = 0; i < 3; i++) {
        cudaMemcpy(address, values + i, sizeof factors, cudaMemcpyHostToDevice);
        scale<<<BLOCKS, 128>>>(N, x);
    }
    show("through its address");
}

static void use_variable() {
    int count = 10;
    cudaMemcpyToSymbol(calls, &count, sizeof count);
    count_calls<<<1, 1>>>();
#ifdef HAS_LAUNCHERS
    kl_launch_count_calls(nullptr);
#else
    count_calls<<<1, 1>>>();
#endif
    cudaMemcpyFromSymbol(&count, calls, sizeof count);
    printf("calls: %d\n", count);
}

static void make_errors() {
    step<<<1, 2048>>>(N, x);
    show("too many threads");
    step<<<0, 128>>>(N, x);
    show("no blocks");
    step<<<dim3(1, 70000), 1>>>(N, x);
    show("too many blocks");
    with_much_shared_memory<<<1, 1, 64000>>>(x);
    show("too much shared memory");
    cudaFuncSetAttribute(with_much_shared_memory, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         64000);
    with_much_shared_memory<<<1, 1, 64000>>>(x);
    show("now it is allowed");
}

int main() {
    cudaStream_t stream = nullptr;
    cudaMalloc(&x, sizeof(int) * N);
    cudaMalloc(&y, sizeof(int) * N);
    cudaMemset(x, 1, sizeof(int) * N);
    cudaMemset(y, 2, sizeof(int) * N);
    cudaStreamCreate(&stream);
    step<<<BLOCKS, 128>>>(N, x);
    show("a static kernel");
    other_step(N, x);
    show("its namesake");
    int n = N;
    void *args[] = {&n, &x};
    cudaLaunchKernel(hidden, BLOCKS, 128, args);
    show("in an anonymous namespace");
    apply<<<BLOCKS, 128>>>(N, Add{5}, x);
    apply<<<BLOCKS, 128>>>(N, [] __device__(int value) { return value / 2; }, x);
    show("a functor and a lambda");
    tagged<<<1, 1>>>(x, std::true_type());
    show("a type of the standard library");
    with_static<<<1, 1>>>(x);
    with_static<<<1, 1>>>(x);
    unreadable_step(x);
    show("left alone");
    for (int i = 0; i < 200; i++)
        blend<<<BLOCKS, 128>>>(N, Pair{i == 150 ? x : y, x}, 1009);
    show("pointers that alias once");
    use_constants(stream);
    use_variable();
    make_errors();
}
