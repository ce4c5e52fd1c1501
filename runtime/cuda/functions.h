/* The functions behind kli_gpu_backend. For this folder alone. */
#ifndef KLI_FUNCTIONS_H
#define KLI_FUNCTIONS_H

#include "cuda/backend.h"
#include "cuda/driver.h"

/* clang-format off */
#define KLI_GPU_FUNCTIONS(X)                                                                       \
    X(identify_compiler) X(compile) X(count_devices) X(find_context) X(settle) X(is_alive)         \
    X(current_id) X(launch) X(graph_capture) X(enter) X(leave) X(describe) X(load) X(unload)       \
    X(find_symbol) X(attributes) X(set_attribute) X(parameter_sizes) X(active_blocks)              \
    X(active_clusters) X(allocate) X(release) X(copy) X(copy_aside) X(wait)
/* clang-format on */

#define KLI_GPU_DECLARATION(name) __typeof__(*kli_gpu_backend.name) kli_gpu_##name;
KLI_GPU_FUNCTIONS(KLI_GPU_DECLARATION)

#endif
