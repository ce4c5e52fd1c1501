#include <stdio.h>

#include "scale.kl.h"

kl_status scale_four(float *values);

int main(void) {
    return scale_four(NULL) == KL_OK && kl_kernel_find("scale") == kl_handle_scale()
               ? 0
               : puts(kl_last_error());
}
