#include "compile/headers.h"

#include "base/text.h"
#include "compile/toolkit.h"

const kl_source *kli_find_shim(const char *name) {
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        if (kli_equal(shim->name, name))
            return shim;
    return NULL;
}

bool kli_is_library_header(const char *spelling) {
    const kli_toolkit *toolkit;
    return kli_find_shim(spelling) ||
           (kli_toolkit_find(KLI_FOR_HEADERS, "", KLI_ANY_CUDA, &toolkit) == KL_OK &&
            kli_toolkit_includes(toolkit, spelling));
}
