/* What the libFuzzer targets share. A target is a function from bytes to nothing. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stddef.h>

#include "spec/model.h"

typedef struct fuzz_target {
    const char *name;
    void (*run)(const char *bytes, size_t size); /* the bytes are followed by a NUL */
} fuzz_target;

/* Each program defines its own, ending with a zeroed one. FUZZ_TARGET picks among them. */
extern const fuzz_target fuzz_targets[];

/* In the working folder. */
void fuzz_write(const char *path, const char *bytes, size_t size);

#endif
