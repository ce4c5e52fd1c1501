/* The first launch of a process, from a ready context until the kernel has run. Each sample is a
 * new process, and the four kinds alternate. */
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

enum {
    ROUNDS = 9,
    LARGEST_CUBIN = 1 << 20
};
typedef enum kind {
    BARE_COMPILE,
    BARE_CUBIN,
    FIRST_EVER,
    SECOND_PROCESS,
    KINDS
} kind;

static char cubin[LARGEST_CUBIN];

static void (*nvrtc_entry(const char *name))(void) {
    static void *library;
    char file[32];
    snprintf(file, sizeof file, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    MUST(!(library = library ? library : dlopen(file, RTLD_LAZY)));
    void *address = dlsym(library, name);
    void (*function)(void);
    memcpy(&function, &address, sizeof function);
    return function;
}

#define NVRTC(name) ((__typeof__(name) *)nvrtc_entry(#name))

static size_t compile(const char *source, int capability) {
    nvrtcProgram program;
    char architecture[32];
    size_t size;
    snprintf(architecture, sizeof architecture, "-arch=sm_%d", capability);
    const char *options[] = {architecture, "--no-cache"};
    MUST(NVRTC(nvrtcCreateProgram)(&program, source, "bench.cu", 0, NULL, NULL));
    MUST(NVRTC(nvrtcAddNameExpression)(program, "&count<1>"));
    MUST(NVRTC(nvrtcCompileProgram)(program, CUDA_VERSION >= 12090 ? 2 : 1, options));
    MUST(NVRTC(nvrtcGetCUBINSize)(program, &size) || size > sizeof cubin);
    MUST(NVRTC(nvrtcGetCUBIN)(program, cubin));
    return size;
}

static void transfer_cubin(const char *mode, size_t size) {
    FILE *file = fopen("bare.cubin", mode);
    MUST(!file || !(*mode == 'r' ? fread(cubin, 1, size, file) : fwrite(cubin, 1, size, file)) ||
         fclose(file));
}

/* Uses the driver alone before the clock starts, so that all of libkl's start-up counts. */
static double sample(kind which, const char *source) {
    CUcontext context;
    CUdeviceptr out;
    CUmodule module;
    CUfunction function;
    int major;
    int minor;
    int n = 256;
    MUST(DRIVER(cuInit)(0) ? KL_ERROR_NO_DEVICE : KL_OK);
    MUST(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0) || DRIVER(cuCtxSetCurrent)(context) ||
         DRIVER(cuMemAlloc)(&out, 1024));
    MUST(DRIVER(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    MUST(DRIVER(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
    __typeof__(cuModuleLoadData) *load = DRIVER(cuModuleLoadData);
    __typeof__(cuModuleGetFunction) *find = DRIVER(cuModuleGetFunction);
    __typeof__(cuLaunchKernel) *launch = DRIVER(cuLaunchKernel);
    __typeof__(cuStreamSynchronize) *await = DRIVER(cuStreamSynchronize);
    size_t size = 0;
    if (which == BARE_CUBIN)
        transfer_cubin("rb", sizeof cubin);

    double start = now_ns();
    if (which == BARE_COMPILE)
        size = compile(source, 10 * major + minor);
    if (which == BARE_COMPILE || which == BARE_CUBIN)
        MUST(load(&module, cubin) || find(&function, module, "_Z5countILi1EEviPi") ||
             launch(function, 1, 1, 1, 256, 1, 1, 0, NULL, (void *[]){&n, &out}, NULL));
    else
        MUST(kl_launch_count(NULL, n, (int *)out));
    MUST(await(NULL));
    double ms = (now_ns() - start) / 1e6;

    if (size)
        transfer_cubin("wb", size);
    return ms;
}

int main(void) {
    enter_bench_folder();
    double(*times)[ROUNDS] = mmap(NULL, KINDS * sizeof *times, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(times == MAP_FAILED);
    static const char source[] = "template <int ITEMS> __global__ void count(int n, int *out) {"
                                 "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n && i < "
                                 "256) out[i] = i * ITEMS; }";
    for (int round = 0; round < ROUNDS; round++) {
        char cache[32];
        snprintf(cache, sizeof cache, "cache%d", round);
        setenv("KERNEL_LAUNCHER_CACHE", cache, 1);
        for (kind which = 0; which < KINDS; which++) {
            int status;
            if (fork() == 0) {
                times[which][round] = sample(which, source);
                _exit(0);
            }
            if (wait(&status) < 0 || status != 0)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
        }
    }
    double ms[KINDS];
    for (kind which = 0; which < KINDS; which++)
        ms[which] = median(times[which], ROUNDS);
    printf("first launch ever                %8.2f ms, %.2fx a bare compile, load and launch (%.2f "
           "ms)\n",
           ms[FIRST_EVER], ms[FIRST_EVER] / ms[BARE_COMPILE], ms[BARE_COMPILE]);
    printf("first launch in a second process %8.2f ms, %.2fx a bare load and launch (%.2f ms)\n",
           ms[SECOND_PROCESS], ms[SECOND_PROCESS] / ms[BARE_CUBIN], ms[BARE_CUBIN]);
    return 0;
}
