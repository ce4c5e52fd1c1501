#include "klgen/resolve/source_checks.h"
#include "klgen/spec/build.h"
#include "spec/config.h"

bool is_spec_macro(const kli_model *model, const char *name) {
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

/* A name in the macro's values that C++ knows and the preprocessor does not; else NULL. */
static const char *name_of_code_in(const kernel *k, const kli_expr *value) {
    kli_strings texts = value->reads & KLI_READS_LAUNCH ? (kli_strings){0} : macro_values(k, value);
    EACH (text, texts) {
        tokens pieces = outline_lex(k->unit->outline, *text);
        EACH (t, pieces)
            if (kli_is_one_of(t->word->text, "char double float int long short unsigned") ||
                (t->word->items.count && !t->word->macros.count &&
                 !is_spec_macro(&k->model, t->word->text)))
                return t->word->text;
    }
    return NULL;
}

/* Of a condition, or of a macro that it leads to: there `first` is past the macro's name. */
static void check_tested_values(const kernel *k, const directive *d, size_t first,
                                kli_strings *followed) {
    for (const token *t = d->tokens.items + first; t < d->tokens.items + d->tokens.count; t++) {
        const token *before = t - (t > d->tokens.items);
        before -= before > d->tokens.items && token_is(before, "(");
        if (!is_name(t) || token_is(t, "defined") || token_is(before, "defined"))
            continue;
        /* A macro that is called may paste its argument to another word. */
        if (t != &LAST(d->tokens) && token_is(t + 1, "("))
            return;
        EACH (macro, k->model.macros) {
            const char *name = token_is(t, macro->name) ? name_of_code_in(k, macro->value) : NULL;
            if (name)
                FATAL(
                    place_in(d->file, t->begin),
                    "the preprocessor tests '%s', but takes its value '%s' for 0, since that is no "
                    "macro; give '%s' numbers, or test it with 'if constexpr'",
                    macro->name, name, macro->name);
        }
        if (kli_strings_have(followed, t->word->text))
            continue;
        PUSH(*followed, t->word->text);
        EACH (definition, t->word->macros)
            check_tested_values(k, *definition, 1, followed);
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
        EACH (d, (*f)->directives) {
            check_directive(k, p, *d);
            if (code->deciding[(*d)->index] && kli_is_one_of((*d)->name, "if elif"))
                check_tested_values(k, *d, 0, &(kli_strings){0});
        }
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
