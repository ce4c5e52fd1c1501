/* NVRTC parses one program at a time in a process, and for a kernel with heavy headers parsing is
 * nearly all of the work. So such kernels compile side by side only in processes of their own. All
 * that a background thread compiles does too: NVRTC needs the loader, and crashes beneath exit().
 */
#ifndef KLI_SIDE_BY_SIDE_H
#define KLI_SIDE_BY_SIDE_H

#include "compile/nvrtc.h"

/* A program whose main gives this option to kli_serve_compile. NULL stands for the one that is
 * installed beside libkl. */
extern const char *kli_compiling_program;
#define KLI_SERVE_OPTION "--serve-compile"

bool kli_is_heavy_header(const char *name);

/* False without that program, where its end could be taken for that of another child, and under
 * NVIDIA's tools that follow children. */
bool kli_can_compile_apart(void);

/* As kli_nvrtc_compile, with the same result wherever it runs. */
kl_status kli_compile_side_by_side(kli_arena *arena, const kli_toolkit *toolkit,
                                   const kli_program *program, const char *architecture,
                                   kli_image *image, const char **log);

/* Compiles the request in that folder, and returns an exit status. */
int kli_serve_compile(const char *folder);

#endif
