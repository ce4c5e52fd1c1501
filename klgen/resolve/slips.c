#include "klgen/resolve/slips.h"

#include <sys/param.h>

#include "klgen/resolve/expressions.h"
#include "klgen/resolve/source_checks.h"

static uint64_t tunables_of_launch(const kli_model *m) {
    uint64_t used = m->block.tunables | m->divisor.tunables | m->grid.tunables |
                    m->cluster.tunables | (m->shared_memory ? m->shared_memory->tunables : 0);
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++)
        used |= m->attributes[i] ? m->attributes[i]->tunables : 0;
    return used;
}

/* Kernels may share tunables that only some of them use, so it takes a likely meaning too. */
static void check_spelling(const kernel *k, const char *tunable, bool shapes_launch) {
    kli_suggestion meant = {.word = tunable};
    EACH (f, k->reach->o->files)
        EACH (d, (*f)->directives)
            if (kli_equal((*d)->name, "ifndef") && (*d)->tokens.count) {
                const char *name = (*d)->tokens.items->word->text;
                if (!is_spec_macro(&k->model, name) && reach_marks(k->reach, name))
                    kli_suggest(&meant, name);
            }
    EACH (name, k->template_names)
        if (kli_model_tunable(&k->model, *name) == SIZE_MAX)
            kli_suggest(&meant, *name);
    if (!meant.best || kli_equal(meant.best, tunable))
        return;
    place at = place_of((kli_blame){tunable, 0}, k->at);
    /* BLOCK_Y rightly differs from the code's BLOCK_X. */
    bool is_same_word =
        strncasecmp(tunable, meant.best, MIN(strlen(tunable), strlen(meant.best))) == 0;
    if (!shapes_launch)
        report(at, "warning", "neither '%s' nor its launch uses the tunable '%s'%s", k->name,
               tunable, kli_suggestion_text(&meant));
    else if (is_same_word)
        report(at, "warning",
               "the tunable '%s' changes the launch of '%s' but not its code%s If not, give it "
               "'macro: false'",
               tunable, k->name, kli_suggestion_text(&meant));
}

static bool is_string(const kli_expr *e) {
    return e->op == KLI_OP_CONSTANT && e->constant.kind == KLI_STRING;
}

/* Entries that share a comparison may each have only some of the values. */
static bool is_inherited(const kernel *k, place at) {
    return !kli_equal(at.file, k->at.file) || at.line < k->at.line;
}

/* An instance's 'float' rightly differs from 'float2', so there only the letter case counts. */
static void check_compared_string(const kernel *k, const kli_expr *name, const kli_expr *text) {
    if (!is_string(text))
        return;
    kli_suggestion meant = {.word = text->constant.string};
    if (is_string(name) && strcasecmp(name->constant.string, meant.word) == 0)
        meant.best = name->constant.string;
    if (name->op == KLI_OP_TUNABLE)
        EACH (value, k->model.tunables.items[name->index].values) {
            if (kli_value_equal(*value, text->constant))
                return;
            if (value->kind == KLI_STRING)
                kli_suggest(&meant, value->string);
        }
    place at = place_of((kli_blame){text->source, 0}, k->at);
    if (meant.best && !kli_equal(meant.best, meant.word) &&
        (strcasecmp(meant.best, meant.word) == 0 || !is_inherited(k, at)))
        report(at, "warning", "this comparison never finds '%s'%s", meant.word,
               kli_suggestion_text(&meant));
}

static void check_comparisons(const kernel *k, const kli_expr *e) {
    if (!e)
        return;
    if (e->op == KLI_OP_EQUAL || e->op == KLI_OP_NOT_EQUAL) {
        size_t text = is_string(e->operands[1]);
        check_compared_string(k, e->operands[1 - text], e->operands[text]);
    }
    for (size_t i = 0; i < e->operand_count; i++)
        check_comparisons(k, e->operands[i]);
}

void check_likely_slips(const kernel *k) {
    const kl_spec *spec = &k->spec;
    check_each_expression(k, check_comparisons);
    for (size_t i = 0; i < k->model.tunables.count; i++)
        if (!(k->model.code_tunables >> i & 1) && spec->tune[i].macro != KL_MACRO_NEVER)
            check_spelling(k, spec->tune[i].name, tunables_of_launch(&k->model) >> i & 1);
    for (size_t axis = 1; axis < 3 && spec->grid_divisor[0]; axis++)
        if (!spec->grid_divisor[axis] && spec->problem_size[axis] && spec->block_size[axis] &&
            !kli_equal(spec->block_size[axis], "1"))
            report(place_of((kli_blame){spec->grid_divisor[0], 0}, k->at), "warning",
                   "grid_divisor has no %c axis, so a block covers 1 of the problem there; give it "
                   "as many axes as block_size",
                   "xyz"[axis]);
}
