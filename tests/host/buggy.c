/* Usage: host_buggy BUG. A program for the debugger and the sanitizer to look at. */
#include <stdio.h>
#include <stdlib.h>

#include "buggy.kl.h"

int main(int count, char **words) {
    void *out;
    if (count != 2 || kl_malloc(&out, 64 * sizeof(int)) != KL_OK ||
        kl_launch_buggy(NULL, (int)strtol(words[1], NULL, 10), out) != KL_OK) {
        fprintf(stderr, "error: %s\n", kl_last_error());
        return 1;
    }
    printf("the first is %d\n", *(int *)out);
    return kl_free(out) != KL_OK;
}
