/* The linker takes this from the archive only if the program has a call that reads or edits a
 * graph's kernel nodes. Such a program expects its own kernels there. */
#include <stdbool.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */

extern const bool kl_intercept_edits_graphs;
const bool kl_intercept_edits_graphs = true;

/* Each takes up to three words. */
#define PASS_ON(name)                                                                              \
    __attribute__((weak, visibility("default"))) int __real_##name(void *, void *, void *);        \
    __attribute__((visibility("protected"))) int __wrap_##name(void *first, void *second,          \
                                                               void *third);                       \
    int __wrap_##name(void *first, void *second, void *third) {                                    \
        return __real_##name(first, second, third);                                                \
    }

PASS_ON(cuGraphExecKernelNodeSetParams_v2)
PASS_ON(cuGraphExecNodeSetParams)
PASS_ON(cuGraphExecUpdate_v2)
PASS_ON(cuGraphKernelNodeGetParams_v2)
PASS_ON(cuGraphKernelNodeSetParams_v2)
PASS_ON(cuGraphNodeSetParams)
PASS_ON(cudaGraphExecKernelNodeSetParams)
PASS_ON(cudaGraphExecNodeSetParams)
PASS_ON(cudaGraphExecUpdate)
PASS_ON(cudaGraphKernelNodeGetParams)
PASS_ON(cudaGraphKernelNodeSetAttribute)
PASS_ON(cudaGraphKernelNodeSetParams)
PASS_ON(cudaGraphNodeGetParams)
PASS_ON(cudaGraphNodeSetParams)

/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
