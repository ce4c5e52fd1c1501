#include "klgen/emit/emit_intercept.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/file.h"
#include "klgen/emit/compile_errors.h"
#include "klgen/emit/embed.h"
#include "klgen/emit/emit.h"
#include "klgen/emit/emit_tables.h"
#include "klgen/resolve/sharing.h"
#include "template.h"

/* Of one kernel, or with NULL of all. */
static const char *variable_names(const unit *u, const kernel *k) {
    kli_strings names = {0};
    for (size_t i = 0; u->outline && i < u->outline->variables.count; i++)
        if (!k || is_reached(k, &u->outline->variables.items[i]))
            PUSH(names, u->outline->variables.items[i].name);
    return c_literal(joined(&names, " "));
}

/* Macros that nvcc or the host's compiler define by the build's flags. */
static bool depends_on_flags(const char *name) {
    static const char *const patterns[] = {"__CUDA_ARCH_?*_",
                                           "__CUDA_ARCH_FEAT_*",
                                           "__CUDACC_RDC__",
                                           "__CUDACC_EWP__",
                                           "__CUDACC_DEBUG__",
                                           "__CUDACC_RELAXED_CONSTEXPR__",
                                           "__CUDACC_EXTENDED_LAMBDA__",
                                           "CUDA_API_PER_THREAD_DEFAULT_STREAM",
                                           "_OPENMP",
                                           "_OPENACC",
                                           "_REENTRANT",
                                           "__OPTIMIZE*",
                                           "__NO_INLINE__",
                                           "__FAST_MATH__",
                                           "__FINITE_MATH_ONLY__",
                                           "__AVX*__",
                                           "__SS*E[34]*__",
                                           "__FMA*__",
                                           "__F16C__",
                                           "__BMI*__",
                                           "__POPCNT__",
                                           "__ARM_FEATURE_*",
                                           "__PI[CE]__",
                                           "__pi[ce]__",
                                           "__EXCEPTIONS",
                                           "__cpp_exceptions",
                                           "__GXX_RTTI",
                                           "__cpp_rtti",
                                           "__SANITIZE_*",
                                           "__CHAR_UNSIGNED__",
                                           "__STRICT_ANSI__"};
    for (size_t i = 0; i < KLI_COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static const char *refusal_of(const kernel *k) {
    const compile_job *job = k->embedding->original;
    if (!job || job->status != KL_OK)
        return FORMAT("klgen cannot compile it: %s",
                      job ? first_error(k, job).message : "it bakes in a value");
    if (k->wrapper_refusal || !may_be_tuned(k))
        return k->wrapper_refusal ? k->wrapper_refusal : "its spec has 'auto: false'";
    EACH (v, k->unit->outline->variables)
        if (v->is_static && is_reached(k, v))
            return FORMAT("nvcc's copy of the static '%s' cannot be reached", v->name);
    for (size_t i = 0; i < k->reach->deciding_words; i++)
        if (depends_on_flags(k->reach->words.items[i]->text))
            return FORMAT("it tests %s, which depends on flags that a variant does not get",
                          k->reach->words.items[i]->text);
    return NULL;
}

static void add_refusal(kli_text *rows, const char *function, const char *reason) {
    kli_text_format(rows, "    {%s, NULL, NULL, %s},\n", c_literal(function), c_literal(reason));
}

const char *emit_intercept(const unit *u, const char *refusal) {
    table texts = {0};
    table images = {0};
    kli_text tables = TEXT;
    kli_text stubs = TEXT;
    kli_text rows = TEXT;
    size_t count = 0;
    EACH (each, u->kernels) {
        const kernel *k = *each;
        const char *reason = refusal_of(k);
        if (reason) {
            add_refusal(&rows, k->model.spec.function, reason);
            continue;
        }
        kli_text_add(&stubs, emit_stub(k, &texts, &images, &tables));
        kli_text_format(&rows, "    {%s, &kl_stubs[%zu], %s, NULL},\n",
                        c_literal(k->embedding->original->image.lowered_names.items[0]), count++,
                        variable_names(u, k));
    }
    EACH (skipped, u->skipped)
        add_refusal(&rows, skipped->name, skipped->value);
    if (count)
        kli_text_format(&tables, "\nstatic kl_stub kl_stubs[] = {\n%s};\n", string_of(&stubs));
    return FILL("intercept.c", {"input", replaced(kli_path_name(u->path), "*", "_")},
                {"version", FORMAT("%d", KL_STUB_VERSION)}, {"tables", string_of(&tables)},
                {"kernels", string_of(&rows)}, {"path", c_literal(u->path)},
                {"refusal", c_literal(refusal)}, {"variables", variable_names(u, NULL)},
                {"group",
                 FORMAT("0x%" PRIx64, u->kernels.count ? u->kernels.items[0]->variable_group : 0)});
}
