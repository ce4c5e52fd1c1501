/* Compiles configurations with NVRTC, on all cores and with no GPU. */
#ifndef KLGEN_COMPILE_H
#define KLGEN_COMPILE_H

#include "klgen/spec/kernel.h"

typedef struct compile_job {
    const kernel *kernel;
    const char *architecture;
    const struct kli_toolkit *toolkit;
    kli_program program;
    kl_status status;
    const char *message, *log;
    kli_image image;
    kli_arena arena; /* holds those three */
} compile_job;

typedef LIST(compile_job) compile_jobs;

/* Starts loading NVRTC, which takes as long as reading a small source. */
void preload_compiler(const settings *s);
void await_compiler(void);

/* The one that was asked for, unless the kernel's options name another, which wins. */
const char *compiled_architecture(const kernel *k, const char *asked);

/* False, with a note, if the kernel bakes in a value that has no example. */
bool add_compile_job(compile_jobs *jobs, const kernel *k, const kli_value *config,
                     const char *architecture);
void run_compile_jobs(compile_jobs *jobs);

/* And not PTX. */
bool is_cubin(const kli_image *image);

/* Shows a failed job's errors at their places in the user's files. */
void report_compile_errors(const compile_job *job);

#endif
