#include "fuzz.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include "kl/settings.h"

const char program_name[] = "fuzz";

static jmp_buf refused;

/* The programs end at their first error. */
_Noreturn void __wrap__exit(int status);
void __wrap__exit(int status) {
    longjmp(refused, status);
}

void fuzz_write(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
    const char *name = getenv("FUZZ_TARGET");
    const fuzz_target *volatile target = fuzz_targets;
    while (name && target->name && !kli_equal(target->name, name))
        target++;
    char *bytes = calloc(size + 1, 1);
    if (!name || !target->name || !bytes)
        abort();
    kl_configure_log(KL_LOG_OFF);
    if (setjmp(refused) == 0)
        target->run(memcpy(bytes, data, size), size);
    free(bytes);
    return 0;
}
