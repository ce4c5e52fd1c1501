/* Asks a libkl that has no add-ons for each of them. */
#include <kl/parallel_for.h>

#include "check.h"
#include "scale.kl.h"

#define REFUSED(call)                                                                              \
    CHECK((call) == KL_ERROR_UNSUPPORTED && strstr(kl_last_error(), "KLGEN_ADDONS"))

int main(void) {
    float *x = NULL;
    kl_policy on_host = {.location = KL_LOCATION_HOST};
    REFUSED(kl_launch_scale_with(&on_host, 100, 2, x));
    REFUSED(kl_configure_capture("scale"));
    REFUSED(kl_configure_capture_force("scale"));
    REFUSED(kl_configure_profile("1"));
    REFUSED(kl_kernel_capture_next(kl_handle_scale()));
    REFUSED(kl_shape_build(&(kl_shape_request){.block = {1, 1, 1}}, &(kl_shape){0}));
    kl_status status;
    KL_PARALLEL_FOR(status, NULL, i, 0, 100, (x), { x[i] = 1; });
    REFUSED(status);
    CHECK(kl_launch_scale(NULL, 100, 2, x) == KL_OK);
    return 0;
}
