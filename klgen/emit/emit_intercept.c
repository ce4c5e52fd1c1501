#include "klgen/emit/emit_intercept.h"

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

static const char *refusal_of(const kernel *k) {
    static const char *const untold[] = {"__CUDA_ARCH_LIST__",
                                         "__CUDA_ARCH_SPECIFIC__",
                                         "__CUDA_ARCH_FAMILY_SPECIFIC__",
                                         "__CUDA_ARCH_FEAT_SM90_ALL",
                                         "__CUDA_ARCH_FEAT_SM100_ALL",
                                         "__CUDA_ARCH_FEAT_SM120_ALL",
                                         "__CUDACC_RDC__"};
    const compile_job *job = k->embedding->original;
    if (!job || job->status != KL_OK)
        return FORMAT("klgen cannot compile it: %s",
                      job ? first_error(k, job).message : "it bakes in a value");
    if (k->wrapper_refusal || !may_be_tuned(k))
        return k->wrapper_refusal ? k->wrapper_refusal : "its spec has 'auto: false'";
    EACH (v, k->unit->outline->variables)
        if (v->is_static && is_reached(k, v))
            return FORMAT("nvcc's copy of the static '%s' cannot be reached", v->name);
    for (size_t i = 0; i < KLI_COUNT(untold); i++)
        if (reach_marks(k->reach, untold[i]))
            return FORMAT("it tests %s, which nvcc's build does not tell", untold[i]);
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
