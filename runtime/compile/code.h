/* A kernel's sources, headers and options: the part of a program that all configurations share. */
#ifndef KLI_CODE_H
#define KLI_CODE_H

#include "base/arena.h"
#include "kl/policy.h"
#include "kl/spec.h"

/* Among the options of a kernel that nvcc compiles. */
#define KLI_NVCC_OPTION "--compiler=nvcc"

typedef struct kli_code {
    const kl_source *sources;
    kli_strings headers; /* embedded names, or <library.h> */
    kli_strings options; /* without -D and -I */
    kli_strings defines; /* from -D: NAME or NAME=VALUE */
    kli_strings folders; /* from -I */
    bool has_more_files; /* than before kli_code_extend */
} kli_code;

/* Adds headers as they are spelled, and sorts NVRTC options into `options`, `defines` and
 * `folders`. Either list may be NULL. Keeps pointers to their strings. */
kl_status kli_code_add(kli_arena *arena, kli_code *code, const char *const *headers,
                       const char *const *options);

/* Reads all that the first source and the headers include, as klgen has for a stub. */
kl_status kli_code_complete(kli_arena *arena, kli_code *code);

/* Adds to a copy of complete code what the policy gives, and whatever its includes now find. */
kl_status kli_code_extend(kli_arena *arena, kli_code *code, const kl_policy *policy);

static inline bool kli_policy_changes_code(const kl_policy *policy) {
    return (uintptr_t)policy->headers | (uintptr_t)policy->options |
           (uintptr_t)policy->source_callback;
}

#endif
