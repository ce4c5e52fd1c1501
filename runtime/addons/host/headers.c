/* The files that the compiler reads: stand-ins for the toolkit's. */
#include <fnmatch.h>

#include "addons/common/compilers.h"
#include "addons/host/compile.h"
#include "base/file.h"
#include "base/lexer.h"

/* templates/shims, templates/host and kl_contract.h. Of two with one name, the later counts. */
extern const kl_source kli_shims[], kli_host_headers[], kli_host_contract[];
static const kl_source *const libraries[] = {kli_shims, kli_host_headers, kli_host_contract};

/* What becomes of a toolkit header that has no file of its own. The first match counts. */
static const struct {
    const char *pattern, *refusal; /* without a refusal, the prelude has all that it offers */
} toolkit_headers[] = {
    {"cuda_runtime*.h", NULL},
    {"vector_types.h", NULL},
    {"vector_functions.h", NULL},
    {"device_*functions.h", NULL},
    {"device_launch_parameters.h", NULL},
    {"builtin_types.h", NULL},
    {"driver_types.h", NULL},
    {"texture_types.h", NULL},
    {"surface_types.h", NULL},
    {"math_functions.h", NULL},
    {"cub/*", "CUB is"},
    {"thrust/*", "Thrust is"},
    {"mma.h", "tensor cores are"},
    {"curand*", "cuRAND is"},
    {"cuda_device_runtime_api.h", "the runtime API in kernels is"},
    {"cuda_pipeline*", "pipelines are"},
    {"cuda_awbarrier*", "asynchronous barriers are"},
    {"cuda_fp[0-9]*", "floats of under 16 bits are"},
    {"cuda/*", "this part of libcu++ is"},
    {"nv/*", "this part of libcu++ is"},
    {"cooperative_groups/*", "this part of cooperative groups is"},
};

/* Those that are the standard library's under another name. */
static const char standard_in_cuda[] =
    "array cassert cfloat climits cmath complex cstddef cstdint cstdlib cstring functional "
    "initializer_list limits tuple type_traits utility";

void kli_host_hash_headers(kli_hash *hash) {
    for (size_t i = 0; i < KLI_COUNT(libraries); i++)
        for (const kl_source *file = libraries[i]; file->name; file++)
            kli_hash_add_string(hash, file->text);
}

/* The compiler has the real thing where NVRTC's stand-in borrows from the toolkit. */
static bool is_for_nvrtc(const kl_source *shim) {
    return kli_equal(shim->name, "initializer_list") || kli_equal(shim->name, "features.h") ||
           kli_starts_with(shim->name, "cuda") || strstr(shim->text, "#include <cuda/") ||
           strstr(shim->text, "#include <cub/");
}

static kl_status stand_in_for(kli_arena *arena, const char *library, const char *header) {
    static const char prefix[] = "cuda/std/";
    const char *path = kli_path_join(arena, library, header);
    KLI_NEED(path);
    if (strstr(header, "..") || kli_is_file(path))
        return KL_OK;
    if (kli_starts_with(header, prefix) && kli_is_one_of(header + strlen(prefix), standard_in_cuda))
        return kli_write_in(
            arena, library, header,
            kli_format(arena,
                       "#include <%s>\n"
                       "namespace cuda { namespace std { using namespace ::std; } }\n",
                       header + strlen(prefix)));
    for (size_t i = 0; i < KLI_COUNT(toolkit_headers); i++) {
        const char *refusal = toolkit_headers[i].refusal;
        if (fnmatch(toolkit_headers[i].pattern, header, 0) == 0)
            return kli_write_in(
                arena, library, header,
                refusal ? kli_format(arena, "#error %s not supported on the host\n", refusal) : "");
    }
    return KL_OK;
}

static kl_status stand_in_for_includes(kli_arena *arena, const char *library, const char *text) {
    kli_lexer lexer = {.at = text};
    for (kli_token token; (token = kli_lex(&lexer)).kind != KLI_TOKEN_END;) {
        if (token.kind != KLI_TOKEN_HEADER || token.length < 3)
            continue;
        const char *header = kli_strndup(arena, token.start + 1, token.length - 2);
        KLI_NEED(header);
        if (!kli_starts_with(header, KLI_EMBEDDED))
            KLI_TRY(stand_in_for(arena, library, header));
    }
    return KL_OK;
}

kl_status kli_host_write_headers(kli_arena *arena, const kli_program *program,
                                 const char *library) {
    KLI_TRY(kli_make_folders(library, 0700));
    for (size_t i = 0; i < KLI_COUNT(libraries); i++)
        for (const kl_source *file = libraries[i]; file->name; file++)
            if (libraries[i] != kli_shims || !is_for_nvrtc(file))
                KLI_TRY(kli_write_in(arena, library, file->name, file->text));
    KLI_TRY(stand_in_for_includes(arena, library, program->text));
    for (const kl_source *file = program->sources; file->name; file++)
        KLI_TRY(stand_in_for_includes(arena, library, file->text));
    return KL_OK;
}
