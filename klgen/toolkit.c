#include "toolkit.h"

#include <stdlib.h>

#include "base/file.h"
#include "diagnostics.h"

const kli_toolkit *the_toolkit(void) {
    const kli_toolkit *toolkit;
    require((place){0}, kli_toolkit_find(KLI_ANY_CUDA, &toolkit));
    if (!toolkit->includes.count)
        FATAL((place){0},
              "the CUDA toolkit's headers are not beside %s; set CUDA_HOME to a toolkit that has "
              "them",
              toolkit->nvrtc);
    return toolkit;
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
