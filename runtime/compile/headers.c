#include "compile/headers.h"

#include <fnmatch.h>

#include "base/text.h"
#include "compile/toolkit.h"

const kl_source *kli_find_shim(const char *name) {
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        if (kli_equal(shim->name, name))
            return shim;
    return NULL;
}

bool kli_is_toolkit_header(const char *spelling) {
    static const char *const patterns[] = {
        "cuda/*",
        "cub/*",
        "thrust/*",
        "nv/*",
        "crt/*",
        "cooperative_groups*",
        "cuda.h",
        "mma.h",
        "cuda_fp[0-9]*.h",
        "cuda_bf16.h",
        "cuda_runtime.h",
        "cuda_runtime_api.h",
        "cuda_pipeline*.h",
        "cuda_awbarrier*.h",
        "curand_*.h",
        "cuComplex.h",
        "math_constants.h",
        "vector_types.h",
        "vector_functions.h",
    };
    for (size_t i = 0; i < KLI_COUNT(patterns); i++)
        if (fnmatch(patterns[i], spelling, 0) == 0)
            return true;
    return false;
}

bool kli_toolkit_has_header(const char *name) {
    const kli_toolkit *toolkit;
    return kli_toolkit_find(KLI_FOR_HEADERS, "", KLI_ANY_CUDA, &toolkit) == KL_OK &&
           kli_toolkit_includes(toolkit, name);
}

bool kli_is_library_header(const char *spelling) {
    return kli_find_shim(spelling) || kli_toolkit_has_header(spelling);
}
