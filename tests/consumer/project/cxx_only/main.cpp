#include <cstdio>
#include <kl/parallel_for.h>

#include "bare.kl.h"
#include "scale.kl.h"

int main() {
    double values[2] = {0, 0};
    const double step = 1.5;
    kl_status status;
    KL_PARALLEL_FOR(status, nullptr, i, 0, 2, (values, step), { values[i] = step; });
    if (status != KL_OK || kl_launch_scale(nullptr, Range{4}, values) != KL_OK ||
        kl_kernel_launch(kl_handle_scale(), nullptr, KL_ARGS(kl_arg_bytes("abc", 4), values)) !=
            KL_OK ||
        kl_launch_bare(nullptr, {8, 1, 1}, {4, 1, 1}, 0) != KL_OK)
        return std::puts(kl_last_error());
    return 0;
}
