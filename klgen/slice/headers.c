/* What becomes of each #include that is not of an embedded file. */
#include <fnmatch.h>

#include "base/file.h"
#include "klgen/slice/reach.h"
#include "klgen/toolkit.h"

/* The first row that matches a toolkit header decides. It is kept if the code uses a name, not its
 * own, that matches one of the patterns: most take long to compile, and many are for the host. */
static const struct {
    const char *header, *names;
    bool kept_for_code; /* the names count only for signatures */
} toolkit_headers[] = {
    {"thrust/*_vector.h", "", false},
    {"thrust/*", "thrust", false},
    {"cub/device/*", "", false},
    {"cub/util_allocator.cuh", "", false},
    {"cub/*", "cub CUB_*", false},
    {"cuda/*", "cuda _CCCL* CCCL_* _LIBCUDACXX* *int*_t", false},
    {"nv/*", "NV_*", false},
    {"cooperative_groups*", "cooperative_groups _CG_*", false},
    {"mma.h", "nvcuda *half* *bfloat16*", true},
    {"cuda_fp[0-9]*.h", "*half* *bfloat16* __nv_*", true},
    {"cuda_bf16.h", "*half* *bfloat16*", true},
    {"cuda_pipeline*.h", "nvcuda", true},
    {"cuda_awbarrier*.h", "nvcuda __mbarrier*", true},
    {"cuComplex.h", "cu*Complex", true},
    {"math_constants.h", "CUDART_*", true},
    {"curand_mtgp32_host.h", "", false},
    {"curand_*", "curand* skipahead* mtgp32*", false},
    {"cuda.h", "CU[a-z_]* CUDA_VERSION cuuint*", false},
    {"cufft*.h", "cufft* CUFFT_*", false},
};

/* Device-side names that host libraries' headers bring along. */
static const struct {
    const char *header, *names;
} brought_along[] = {
    {"cuComplex.h", "cu*Complex make_cu*Complex"},
    {"cuda_fp16.h", "__half __half2 half2"},
    {"cuda_device_runtime_api.h", "cudaGraphSetConditional"},
};

static bool matches_any(const char *text, const char *patterns) {
    char pattern[64];
    for (size_t length; *(patterns = kli_skip_space(patterns)); patterns += length) {
        length = strcspn(patterns, " ");
        *stpncpy(pattern, patterns, length) = '\0';
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    }
    return false;
}

static bool is_declared(const reach *r, const word *w) {
    EACH (i, w->items)
        if (r->kept_items[(*i)->index] && !(*i)->is_specialization &&
            !token_is(&(*i)->file->tokens.items[(*i)->head], "using"))
            return true;
    return w->macros.count > 0;
}

static bool uses_name(const reach *r, const char *patterns) {
    EACH (w, r->words)
        if (matches_any((*w)->text, patterns) && !is_declared(r, *w))
            return true;
    return false;
}

/* What a stand-in offers, by name: macros and typedefs to everyone, all else inside std. */
typedef struct offers {
    table global, in_std;
} offers;

static const offers *offers_of(const kl_source *shim) {
    static table known;
    offers **slot = (offers **)table_at(&known, shim->name, strlen(shim->name));
    if (*slot)
        return *slot;
    offers *found = *slot = NEW(offers, 1);
    kli_lexer lexer = {.at = shim->text};
    kli_token previous = {0};
    bool in_typedef = false;
    bool in_std = false;
    for (kli_token t; (t = kli_lex(&lexer)).kind != KLI_TOKEN_END; previous = t) {
        if (lexer.directive_tokens == 3 && kli_token_is(previous, "define"))
            *table_at(&found->global, t.start, t.length) = found;
        if (lexer.directive_tokens)
            continue;
        if (in_typedef && !in_std && kli_token_is(t, ";"))
            *table_at(&found->global, previous.start, previous.length) = found;
        in_typedef = kli_token_is(t, "typedef") || (in_typedef && !kli_token_is(t, ";"));
        in_std |= kli_token_is(t, "std");
        if (in_std && t.kind == KLI_TOKEN_NAME && !kli_token_is(t, "std") &&
            !kli_token_is(t, "cuda"))
            *table_at(&found->in_std, t.start, t.length) = found;
    }
    return found;
}

static bool is_slow(const kl_source *shim) {
    return strstr(shim->text, "<cuda/std/") != NULL;
}

static bool is_needed(const reach *r, const kl_source *shim, bool is_included) {
    const offers *offered = offers_of(shim);
    bool comes_with_nvcc =
        kli_is_one_of(shim->name, "limits.h math.h stddef.h stdio.h stdlib.h string.h time.h");
    bool uses_std = is_included && reach_marks(r, "std");
    EACH (w, r->words) {
        bool named_in_std =
            (r->word_marks[(*w)->index] & MARK_IN_STD) || (uses_std && !is_declared(r, *w));
        /* An #ifndef must find a macro just where nvcc does. */
        bool is_wanted = r->word_marks[(*w)->index] & MARK_TESTED ? comes_with_nvcc || is_included
                                                                  : !is_declared(r, *w);
        if ((named_in_std && table_get(&offered->in_std, (*w)->text)) ||
            (table_get(&offered->global, (*w)->text) && is_wanted))
            return true;
    }
    return false;
}

#define ARCHITECTURE_INCLUDE ("/usr/include/" KLI_LIBRARY_ARCHITECTURE)

static bool is_system_header(const char *header) {
    static const char *const folders[] = {"/usr/include", "/usr/local/include",
                                          ARCHITECTURE_INCLUDE};
    for (size_t i = 0; i < KLI_COUNT(folders); i++)
        if (kli_is_file(path_in(folders[i], header)))
            return true;
    /* C++'s own, and those that come with the compiler. */
    return !strpbrk(header, "./") ||
           matches_any(
               header,
               "omp.h stdarg.h stdatomic.h stdalign.h iso646.h *intrin.h arm_neon.h cxxabi.h");
}

/* Ours stand in for some of these, and for standard headers. */
static bool is_toolkit_header(const char *spelling) {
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

header_fate fate_of_include(const reach *r, const directive *include) {
    const char *header = included_header(include);
    if (!header || outline_file(r->o, header))
        return HEADER_KEPT;
    if (is_launcher_header(header))
        return HEADER_DROPPED;
    const kl_source *shim = kli_find_shim(header);
    if (shim && !is_toolkit_header(header))
        return !is_slow(shim) || is_needed(r, shim, true) ? HEADER_KEPT : HEADER_DROPPED;
    if (!kli_toolkit_includes(the_toolkit(), header))
        return is_system_header(header) ? HEADER_DROPPED : HEADER_MISSING;
    for (size_t i = 0; i < KLI_COUNT(toolkit_headers); i++) {
        if (fnmatch(toolkit_headers[i].header, header, 0) != 0)
            continue;
        bool kept = (toolkit_headers[i].kept_for_code && !r->signatures_only) ||
                    uses_name(r, toolkit_headers[i].names);
        return kept ? HEADER_KEPT : HEADER_DROPPED;
    }
    return HEADER_DROPPED;
}

bool is_missing_host_header(const outline *o, const directive *include) {
    place at = place_in(include->file, include->tokens.items[0].begin);
    const char *line = line_start(at.text, at.line);
    return o->has_host_code && line[strcspn(line, "<\"\n")] == '<';
}

kli_strings implied_headers(const reach *r) {
    kli_strings headers = {0};
    for (const kl_source *shim = kli_shims; shim->name; shim++) {
        bool is_implied = !kli_starts_with(shim->name, "kl_") &&
                          !kli_starts_with(shim->name, "cuda") &&
                          !kli_is_one_of(shim->name, "assert.h complex tuple");
        if (is_implied && is_needed(r, shim, false))
            PUSH(headers, FORMAT("<%s>", shim->name));
    }
    for (size_t i = 0; r->o->has_host_code && i < KLI_COUNT(brought_along); i++)
        if (uses_name(r, brought_along[i].names))
            PUSH(headers, FORMAT("<%s>", brought_along[i].header));
    return headers;
}

kli_strings leading_headers(const reach *r) {
    kli_strings headers = {0};
    const file *source = r->o->files.items[0];
    EACH (d, source->directives) {
        const char *header = included_header(*d);
        bool after_code = source->tokens.count && source->tokens.items[0].begin < (*d)->begin;
        if (after_code ||
            (header ? outline_file(r->o, header) != NULL : !kli_equal((*d)->name, "pragma")))
            break;
        if (header && !kli_is_one_of(header, "assert.h cassert") &&
            fate_of_include(r, *d) == HEADER_KEPT)
            PUSH(headers, FORMAT("<%s>", header));
    }
    return headers;
}
