/* Prints the block size of its only launch, for tests that need a process of their own. */
#include <stdio.h>

#include "ahead.kl.h"
#include "fake_cuda.h"

int main(void) {
    if (kl_launch_ahead_wrapped(NULL, 512, NULL) != KL_OK)
        return 1;
    printf("block %u\n", fake_last_launch()->config.blockDimX);
    return 0;
}
