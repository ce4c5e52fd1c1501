#include <stdlib.h>

#include "compile/nvrtc.h"

/* Reads ".param .align 8 .b8 name[16]" or ".param .u64 .ptr .align 1 name". */
static uint32_t parameter_size(const char *start, const char *end) {
    unsigned long size = 0;
    for (const char *at = start; at < end; at++) {
        if (!size && at[0] == '.' && strchr("busf", at[1]) && kli_is_digit(at[2]))
            size = strtoul(at + 2, NULL, 10) / 8;
        if (*at == '[')
            size *= strtoul(at + 1, NULL, 10);
    }
    return (uint32_t)size;
}

static kl_status add_pointers(kli_arena *arena, const char *ptx, kli_image *image) {
    for (const char *at = ptx; (at = strstr(at, ".const .align 8 .u64 "));) {
        at += strlen(".const .align 8 .u64 ");
        const char *name = kli_strndup(arena, at, strcspn(at, "[ ;"));
        KLI_NEED(name &&
                 (!strstr(name, KLI_POINTER) || KLI_PUSH(arena, image->lowered_names, name)));
    }
    return KL_OK;
}

kl_status kli_ptx_read(kli_arena *arena, const char *ptx, kli_image *image) {
    KLI_NEED(image->lowered_names.items);
    const char *entry = image->lowered_names.items[0];
    const char *head = kli_format(arena, ".entry %s(", entry);
    KLI_NEED(head);
    const char *at = strstr(ptx, head);
    if (!at)
        return KLI_FAIL(KL_ERROR_COMPILE, "'%s' is not a __global__ function with a body", entry);
    for (at = kli_skip_space(at + strlen(head)); *at && *at != ')';) {
        const char *end = at + strcspn(at, ",)");
        KLI_NEED(KLI_PUSH(arena, image->parameter_sizes, parameter_size(at, end)));
        at = *end == ',' ? end + 1 : end;
    }
    return add_pointers(arena, ptx, image);
}
