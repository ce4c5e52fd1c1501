#include "environment.h"

#include <stdlib.h>

#include "base/environment.h"
#include "diagnostics.h"

const char *variable(const char *name) {
    return kli_environment_text(&heap, name);
}

/* Not here are those that choose the device or a part of it, and those that a program may need in
 * order to work, such as CUDA_MODULE_LOADING. */
static const char *const debugging_variables[] = {
    /* The time */
    "CUDA_LAUNCH_BLOCKING",
    "CUDA_AUTO_BOOST",
    "CUDA_DISABLE_PERF_BOOST",
    "CUDA_INJECTION64_PATH",
    "NVTX_INJECTION64_PATH",
    "CUDA_MEMCHECK",
    "CUDA_DEBUGGER_SOFTWARE_PREEMPTION",
    /* The code */
    "CUDA_FORCE_PTX_JIT",
    "CUDA_FORCE_JIT",
    "CUDA_DISABLE_PTX_JIT",
    "CUDA_DISABLE_JIT",
    "KERNEL_LAUNCHER_HOST_BUILD",
    /* A fault, which a search meets often */
    "CUDA_DEVICE_WAITS_ON_EXCEPTION",
    "CUDA_ENABLE_COREDUMP_ON_EXCEPTION",
    "CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION",
    "CUDA_ENABLE_LIGHTWEIGHT_COREDUMP",
    "CUDA_ENABLE_USER_TRIGGERED_COREDUMP",
};

void drop_debugging_variables(void) {
    for (size_t i = 0; i < KLI_COUNT(debugging_variables); i++) {
        const char *name = debugging_variables[i];
        const char *value = variable(name);
        if (value && !kli_is_one_of(value, "0 fast"))
            report((place){0}, "note", "%s=%s is ignored, since it would change what is measured",
                   name, value);
        unsetenv(name);
    }
}
