#include "toolkit.h"

#include <stdlib.h>

#include "base/file.h"
#include "diagnostics.h"

const kli_toolkit *the_toolkit(void) {
    const kli_toolkit *toolkit;
    require((place){0}, kli_toolkit_find(KLI_FOR_HEADERS, "", KLI_ANY_CUDA, &toolkit));
    /* libclang cannot read a kernel without this one. */
    if (!kli_toolkit_includes(toolkit, "crt/host_defines.h"))
        FATAL(
            (place){0},
            "the CUDA toolkit's <%s> is not among the headers beside %s; set CUDA_HOME to a whole "
            "toolkit",
            toolkit->missing_header, toolkit->nvrtc);
    return toolkit;
}

const kli_toolkit *toolkit_for(const char *architecture) {
    const kli_toolkit *toolkit;
    require((place){0}, kli_toolkit_find(KLI_FOR_CUBINS, architecture, KLI_ANY_CUDA, &toolkit));
    return toolkit;
}

const char *architecture_option(const kli_strings *options) {
    const char *found = NULL;
    EACH (option, *options) {
        size_t length = strcspn(*option, "= ");
        if (kli_is_one_of(copy_of(*option, length), "-arch --gpu-architecture"))
            found =
                (*option)[length] ? *option + length + strspn(*option + length, "= ") : option[1];
    }
    return found;
}

int toolkit_version(void) {
    static const char definition[] = "#define CUDART_VERSION";
    static int version;
    if (version)
        return version;
    const char *path = path_in(the_toolkit()->includes.items[0], "cuda_runtime_api.h");
    char *text;
    require((place){0}, kli_read_text(&heap, path, 64 << 20, &text));
    const char *at = strstr(text, definition);
    if (!at)
        FATAL((place){.file = path}, "the header does not define CUDART_VERSION");
    return version = (int)strtol(at + strlen(definition), NULL, 10);
}
