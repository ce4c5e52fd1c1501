/* What a compiler is given for one configuration of a kernel, and what it gives back. */
#ifndef KLI_PROGRAM_H
#define KLI_PROGRAM_H

#include "compile/code.h"
#include "compile/sources.h"
#include "spec/model.h"

typedef struct kli_program {
    const kl_source *sources;
    const char *text; /* the main file: macros, and an #include of each header and the source */
    kli_strings options, defines;
    kli_strings names;  /* name expressions: the kernel, then each symbol that it uses */
    kli_strings macros; /* the names of ours */
} kli_program;

kl_status kli_program_build(kli_arena *arena, const kli_model *model, const kli_code *code,
                            const kli_env *env, kli_program *program);
kli_hash kli_program_hash(const kli_program *program);

/* A compiler only warns of a redefined macro, but the code would disagree with the launch. */
kl_status kli_refuse_redefinitions(kli_arena *arena, const kli_program *program, const char *log);

/* The file name under which the compiler reports errors in `text`. */
#define KLI_PROGRAM_NAME "<spec>"

/* Is in the name of each pointer through which code reaches a variable: see shims/kl_shared.h. */
#define KLI_POINTER "__kl_at_"

typedef struct kli_image {
    const void *bytes; /* a cubin, or PTX with its NUL */
    size_t size;
    kli_strings lowered_names; /* of the program's names, then of its KLI_POINTER variables */
    KLI_LIST(uint32_t) parameter_sizes;
    bool is_fresh; /* compiled for this call, not found */
    bool is_embedded;
    void *module; /* if it is loaded already; and then: */
    struct CUfunc_st *function;
    const char *ptx; /* only in one that NVRTC has just made */
} kli_image;

/* Fails if the compiled function does not take what the spec's table says. */
kl_status kli_image_check(const kli_model *model, const kli_image *image);

#endif
