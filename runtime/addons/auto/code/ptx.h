/* The instructions of a kernel's PTX, and of every function that it calls. */
#ifndef KLI_AUTO_PTX_H
#define KLI_AUTO_PTX_H

#include <stdint.h>

#include "base/text.h"

/* A register, a variable, a parameter or a label. */
typedef struct kli_ptx_name {
    const char *text;
    bool is_register; /* an ordinary one, which the code declares */
    bool is_read;
    size_t writes;
    struct kli_ptx_name *next;
    /* For the reader to fill in. */
    uint64_t constants, origins;
    bool varies;
} kli_ptx_name;

typedef KLI_LIST(kli_ptx_name *) kli_ptx_names;

typedef struct kli_instruction {
    const char *code; /* "ld.global.f32" */
    const char *stem; /* "ld" */
    kli_ptx_names results, operands;
    kli_ptx_name *address; /* the name in its last [brackets], or NULL */
    long offset;
    bool is_in_entry;
    const char *unknown_callee; /* of a call whose code is not there */
} kli_instruction;

typedef KLI_LIST(kli_instruction) kli_instructions;

kl_status kli_ptx_instructions(kli_arena *arena, const char *ptx, const char *entry,
                               kli_instructions *all);

/* Whether one of the space-separated words is among the parts of its code, as "global" is. */
bool kli_instruction_has(const kli_instruction *instruction, const char *words);

#endif
