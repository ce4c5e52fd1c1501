/* Precompiled headers, for one compiling process: NVRTC's are valid only where they were made. */
#ifndef KLTUNE_PCH_H
#define KLTUNE_PCH_H

#include "capture/capture.h"

/* Set the first four fields. Without a folder there are none. */
typedef struct pch {
    const capture *capture;
    const kli_backend *backend;
    const kli_device *device;
    const char *folder;
    kli_code code;
    bool was_tried, is_valid;
} pch;

/* Whether the kernel begins with a header that takes long to compile. */
bool pch_may_pay(const capture *c);

/* Compiles the configuration again, precompiling its headers. They are used from then on if that
 * gives the same binary. */
void pch_consider(pch *p, const kli_value *config, const kli_image *plain);

/* False if a plain compile has to decide. */
bool pch_compile(kli_arena *arena, const pch *p, const kli_value *config, kli_image *image);

#endif
