#include "fixture.h"

#include <unistd.h>

int out[4096];

void enter_host(void) {
    alarm(300); /* a kernel that hangs fails its test */
    enter_scratch();
    kl_configure_location(KL_LOCATION_HOST);
}

kl_kernel *create_kernel(const char *source, kl_spec spec) {
    const kl_source sources[] = {{"k.cu", source}, {0}};
    const kl_parameter parameters[] = {{.name = "out", .type = KL_TYPE_POINTER}, {0}};
    spec.size = sizeof spec;
    spec.name = "k";
    spec.sources = sources;
    spec.parameters = spec.parameters ? spec.parameters : parameters;
    spec.block_size[0] = spec.block_size[0] ? spec.block_size[0] : "64";
    spec.grid_size[0] = spec.grid_size[0] ? spec.grid_size[0] : "1";
    kl_kernel *kernel;
    OK(kl_kernel_create(&spec, &kernel));
    return kernel;
}

kl_status run(kl_kernel *kernel) {
    int *pointer = memset(out, 0, sizeof out);
    return kl_kernel_launch(kernel, NULL, KL_ARGS(pointer));
}
