/* Compiles a program with NVRTC, which is loaded on first use. Needs no GPU. */
#ifndef KLI_NVRTC_H
#define KLI_NVRTC_H

#include "compile/program.h"
#include "compile/toolkit.h"

/* Loads it, and fails unless it makes cubins for the architecture. */
kl_status kli_nvrtc_check(const kli_toolkit *toolkit, const char *architecture);

/* `architecture` is "90" or "90a". The image and the log live in `arena`. On KL_ERROR_COMPILE the
 * error's message holds the log too. */
kl_status kli_nvrtc_compile(kli_arena *arena, const kli_toolkit *toolkit,
                            const kli_program *program, const char *architecture, kli_image *image,
                            const char **log);

/* Completes an image that has its lowered names: the parameters' sizes, and the pointers. */
kl_status kli_ptx_read(kli_arena *arena, const char *ptx, kli_image *image);

#endif
