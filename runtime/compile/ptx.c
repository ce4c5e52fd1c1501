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

kl_status kli_ptx_parameters(kli_arena *arena, const char *ptx, const char *entry,
                             kli_image *image) {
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
    return KL_OK;
}
