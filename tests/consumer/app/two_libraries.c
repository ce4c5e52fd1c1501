#include "check.h"

kl_kernel *halve(void);
kl_kernel *triple(void);

static bool was_built_with(const kl_kernel *kernel, const char *option) {
    return kernel && strcmp(kl_kernel_spec(kernel)->options[0], option) == 0;
}

int main(void) {
    CHECK(was_built_with(halve(), "-DFACTOR=0.5f"));
    CHECK(was_built_with(triple(), "-DFACTOR=3"));
    CHECK(kl_kernel_list(NULL, 0) == 2);
    return 0;
}
