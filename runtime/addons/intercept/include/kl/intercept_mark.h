/* nvcc includes this before each intercepted source. The CUDA runtime is told a file's kernels and
 * variables together, so this variable tells libkl which file a kernel is from. */
#if defined(__CUDACC__) && !defined(KL_INTERCEPT_MARK_H)
#define KL_INTERCEPT_MARK_H

extern "C" __attribute__((visibility("default"))) void kl_intercept_mark(const void *variable,
                                                                         const char *path);

static __device__ char kl_intercepted_file_;

__attribute__((constructor)) static void kl_mark_file_(void) {
    kl_intercept_mark(&kl_intercepted_file_, __BASE_FILE__);
}

#endif
