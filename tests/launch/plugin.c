/* A library that launches as it is loaded, if PLUGIN_LAUNCHES is set, or later. */
#include <stdlib.h>

#include "ahead.kl.h"

kl_status plugin_launch(void);

kl_status plugin_launch(void) {
    kl_status status = kl_launch_ahead_wrapped(NULL, 512, NULL);
    return status == KL_OK ? kl_launch_ahead_fill(NULL, 512, NULL) : status;
}

__attribute__((constructor)) static void launch_at_once(void) {
    if (getenv("PLUGIN_LAUNCHES") && plugin_launch() != KL_OK)
        abort();
}
