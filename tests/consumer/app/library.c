/* Built into two libraries, each with its own ENTRY and its own kernel `scale`. */
#include "scale.kl.h"

kl_kernel *ENTRY(void);

kl_kernel *ENTRY(void) {
    return kl_launch_scale(NULL, 100, 2, NULL) == KL_OK ? kl_handle_scale() : NULL;
}
