#include "compile/embedded.h"

static kl_status add_value(const kli_expr *expr, const kli_env *env, bool baked, kli_text *text) {
    if (baked != ((expr->reads & KLI_READS_LAUNCH) != 0))
        return KL_OK;
    KLI_TRY(kli_eval_code(expr, env, text));
    kli_text_add(text, "\n");
    return KL_OK;
}

kl_status kli_code_values(kli_arena *arena, const kli_model *model, const kli_env *env, bool baked,
                          const char **values) {
    kli_text text = {.arena = arena};
    KLI_EACH (macro, model->macros)
        KLI_TRY(add_value(macro->value, env, baked, &text));
    KLI_EACH (argument, model->template_args)
        KLI_TRY(add_value(*argument, env, baked, &text));
    KLI_NEED(*values = kli_text_string(&text));
    return KL_OK;
}

/* NVIDIA promises nothing across minor versions for these. */
static bool is_tegra(int capability) {
    return capability == 53 || capability == 62 || capability == 72 || capability == 87 ||
           capability == 101 || capability == 110;
}

int kli_architecture_fit(const char *architecture, int capability) {
    int own = 0;
    for (; kli_is_digit(*architecture); architecture++)
        own = 10 * own + (*architecture - '0');
    bool stands_alone = *architecture == 'a' || is_tegra(own) || is_tegra(capability);
    if (own != capability && (stands_alone || own > capability || own / 10 != capability / 10))
        return 0;
    return 3 * own + (*architecture == 'a' ? 2 : *architecture == 'f');
}
