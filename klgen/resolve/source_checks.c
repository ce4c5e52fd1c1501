#include "klgen/resolve/source_checks.h"

#include <sys/param.h>

#include "spec/config.h"

static bool is_spec_macro(const kli_model *model, const char *name) {
    EACH (macro, model->macros)
        if (kli_equal(macro->name, name))
            return true;
    return false;
}

/* What the spec calls a name that expressions know and the preprocessor does not; else NULL. */
static const char *non_macro_kind(const kli_model *model, const char *name) {
    if (is_spec_macro(model, name))
        return NULL;
    for (const kl_definition *entry = model->spec.set; entry->name; entry++)
        if (kli_equal(entry->name, name))
            return "a 'set' name";
    return kli_model_tunable(model, name) == SIZE_MAX ? NULL : "a tunable that is not a macro";
}

static void check_directive(const kernel *k, const parse *p, const directive *d) {
    if (kli_is_one_of(d->name, "define undef") && d->tokens.count) {
        const token *name = d->tokens.items;
        if (is_spec_macro(&k->model, name->word->text) && !is_skipped(p, d->file, d->begin))
            FATAL(place_in(d->file, name->begin),
                  "the source %s '%s', a macro that kernel '%s' sets; put this line inside #ifndef "
                  "%s",
                  kli_equal(d->name, "define") ? "redefines" : "undefines", name->word->text,
                  k->name, name->word->text);
    }
    if (!kli_is_one_of(d->name, "if ifdef ifndef elif"))
        return;
    EACH (t, d->tokens) {
        const char *what = is_name(t) ? non_macro_kind(&k->model, t->word->text) : NULL;
        if (what && !kli_strings_have(&k->template_names, t->word->text))
            FATAL(place_in(d->file, t->begin),
                  "the preprocessor tests '%s', which is %s and so undefined here; add 'defines: "
                  "{%s: %s}'",
                  t->word->text, what, t->word->text, t->word->text);
    }
}

static bool is_type_word(const token *t) {
    return kli_is_one_of(
               t->word->text,
               "auto bool char double float int long short signed unsigned __restrict__") ||
           (is_name(t) && !t->word->macros.count &&
            !kli_is_one_of(t->word->text, "and or not xor"));
}

static bool is_declared_here(const token *t, const token *first) {
    if (token_is(t - 1, ".") || token_is(t - 1, "->"))
        return true;
    bool after_pointer = t - 1 > first && kli_is_one_of(t[-1].word->text, "* &") &&
                         t[-2].word->is_keyword && is_type_word(t - 2);
    return (after_pointer || is_type_word(t - 1)) &&
           kli_is_one_of(t[1].word->text, "= , ) ; [ { >");
}

/* Only numbers are refused: a macro that holds a name may well be meant to name a variable. */
static void check_clashes(const kernel *k, const reach *code, const parse *p,
                          const kli_macro *macro) {
    kli_value config[KLI_MAX_TUNABLES];
    kli_scratch scratch;
    kli_value value = kli_int(0);
    kli_config_default(&k->model, config);
    if (!(macro->value->reads & KLI_READS_LAUNCH))
        kli_eval(macro->value, &(kli_env){.config = config, .device = &k->device}, &scratch,
                 &value);
    if (value.kind == KLI_STRING)
        return;
    EACH (i, code->items) {
        const token *first = &(*i)->file->tokens.items[(*i)->first];
        for (const token *t = first + 1; t < &(*i)->file->tokens.items[(*i)->last]; t++)
            if (token_is(t, macro->name) && is_declared_here(t, first) &&
                !is_skipped(p, (*i)->file, t->begin))
                FATAL(place_in((*i)->file, t->begin),
                      "the macro '%s' of kernel '%s' clashes with this variable; %s", macro->name,
                      k->name,
                      kli_model_tunable(&k->model, macro->name) == SIZE_MAX
                          ? "rename the macro"
                          : "give the tunable 'macro: false' if the code does not need it, or "
                            "rename it");
    }
}

void check_macro_use(const kernel *k, const reach *code, const parse *p) {
    EACH (f, code->o->files)
        EACH (d, (*f)->directives)
            check_directive(k, p, *d);
    EACH (macro, k->model.macros)
        check_clashes(k, code, p, macro);
}

/* libclang does not show these, so they can be neither set nor shared. */
void check_variable_templates(const kernel *k) {
    EACH (i, k->reach->items) {
        if ((*i)->head == (*i)->first || !is_mutable_variable(*i) || ((*i)->says & SAYS_SHARED))
            continue;
        place at = place_in((*i)->file, item_begin(*i));
        if ((*i)->says & SAYS_CONSTANT)
            report(at, "warning",
                   "a variable template gets no setter; declare a plain variable, with a macro for "
                   "its type");
        else if (((*i)->says & SAYS_DEVICE) &&
                 (k->unit->kernels.count > 1 || k->model.code_tunables || k->model.baked.count))
            FATAL(at, "a variable template cannot have one value in several binaries; make it a "
                      "static of a function template that returns it");
    }
}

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
    if (meant.best && !kli_equal(meant.best, meant.word))
        report(place_of((kli_blame){text->source, 0}, k->at), "warning",
               "this comparison never finds '%s'%s", meant.word, kli_suggestion_text(&meant));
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

static void check_compared_strings(const kernel *k) {
    const kli_model *m = &k->model;
    EACH (e, m->restrictions)
        check_comparisons(k, *e);
    EACH (e, m->template_args)
        check_comparisons(k, *e);
    EACH (macro, m->macros)
        check_comparisons(k, macro->value);
    const kli_size_exprs *sizes[] = {&m->problem, &m->block, &m->divisor, &m->grid, &m->cluster};
    for (size_t i = 0; i < 3 * KLI_COUNT(sizes); i++)
        check_comparisons(k, sizes[i / 3]->axes[i % 3]);
    check_comparisons(k, m->shared_memory);
}

void check_likely_slips(const kernel *k) {
    const kl_spec *spec = &k->spec;
    check_compared_strings(k);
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
