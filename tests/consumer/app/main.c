#include <stdio.h>

#include "scale.kl.h"

int main(void) {
    float *x = NULL;
    kl_selection selection;
    if (kl_launch_scale(NULL, 100, 2, x) != KL_OK ||
        kl_kernel_selection(kl_handle_scale(), NULL, KL_ARGS(100, 2.0F, x), &selection) != KL_OK) {
        puts(kl_last_error());
        return 1;
    }
    printf("%s, from %s\n", selection.config, selection.file ? selection.file : "no wisdom");
    return selection.shape.block.x == 64 ? 0 : 1;
}
