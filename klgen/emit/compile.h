/* Compiles configurations, on all cores and with no GPU. */
#ifndef KLGEN_COMPILE_H
#define KLGEN_COMPILE_H

#include "klgen/spec/kernel.h"

typedef struct compile_job {
    const kernel *kernel;
    const char *architecture;
    const struct kli_toolkit *toolkit; /* NULL for nvcc */
    kli_program program;
    size_t added_parameters;         /* by a wrapper */
    struct compile_job *next_in_run; /* of nvcc, which compiles all the kernels of a text at once */
    kl_status status;
    const char *message, *log;
    kli_image image;
    const char *ptx; /* from nvcc */
    int cuda_major;
    kli_arena arena; /* holds its results */
} compile_job;

/* Starts loading NVRTC, which takes as long as reading a small source. */
void preload_compiler(const settings *s);
void await_compiler(void);

/* The one that was asked for, unless the kernel's options name another, which wins. */
const char *compiled_architecture(const kernel *k, const char *asked);

/* Has its results after run_compile_jobs. The same program compiles once. */
const compile_job *compile_job_for(const kernel *k, kli_program program, const char *architecture,
                                   size_t added_parameters);
void run_compile_jobs(void);

/* For a typical device and the kernel's examples. NULL, with a note, if one of those is missing. */
const compile_job *compile_example(const kernel *k, const kli_value *config,
                                   const char *architecture, const char *option);

/* Hands to nvcc each kernel whose default NVRTC cannot compile. */
void choose_compilers(const units *all, const char *option);

/* And not PTX. */
bool is_cubin(const kli_image *image);

#endif
