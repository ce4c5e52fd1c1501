/* nvcc, for the kernels that NVRTC cannot compile with the same meaning. Needs no GPU. */
#ifndef KLI_NVCC_H
#define KLI_NVCC_H

#include "compile/program.h"

/* CUDACXX, or else the first under CUDA_HOME, CUDA_PATH, PATH and the usual places. */
kl_status kli_nvcc_find(kli_arena *arena, const char **path, kli_hash *identity);

/* The cubin, with the lowered form of each of the program's names. These may be several kernels'.
 */
typedef struct kli_nvcc_output {
    kli_image image;
    const char *ptx, *log;
    int cuda_major;
} kli_nvcc_output;

/* `architecture` is "90" or "90a"; one among the program's options wins. All of the output lives in
 * `arena`. On KL_ERROR_COMPILE the error's message holds the log too. */
kl_status kli_nvcc_compile(kli_arena *arena, const kli_program *program, const char *architecture,
                           kli_nvcc_output *output);

/* Has the two functions that compile, and nothing else. */
extern const struct kli_backend kli_nvcc_backend;

#endif
