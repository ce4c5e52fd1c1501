#include "klgen/resolve/resolve.h"
#include "klgen/clang/constants.h"
#include "klgen/clang/functors.h"
#include "klgen/clang/instance.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/signature.h"
#include "klgen/clang/template_args.h"
#include "klgen/clang/variables.h"
#include "klgen/resolve/automatic.h"
#include "klgen/resolve/code.h"
#include "klgen/resolve/numbers.h"
#include "klgen/resolve/parameters.h"
#include "klgen/resolve/sharing.h"
#include "klgen/resolve/slips.h"
#include "klgen/resolve/source_checks.h"
#include "klgen/spec/build.h"
#include "klgen/spec/entry.h"
#include "klgen/spec/example.h"
#include "spec/config.h"
#include "spec/keys.h"

static void add_expression_texts(const kl_spec *spec, kli_strings *texts) {
    KLI_EACH_KEY (key) {
        size_t count = key->kind == KLI_KEY_SIZE ? 3 : key->kind == KLI_KEY_EXPRESSION;
        const char *const *own = KLI_IN_SPEC(const char *, spec, key);
        for (size_t i = 0; i < count; i++)
            PUSH(*texts, own[i] ? own[i] : "");
        if (key->kind == KLI_KEY_EXPRESSIONS)
            for (const char *const *text = *KLI_IN_SPEC(const char *const *, spec, key); *text;
                 text++)
                PUSH(*texts, *text);
        if (key->kind == KLI_KEY_DEFINITIONS)
            for (const kl_definition *entry = *KLI_IN_SPEC(const kl_definition *, spec, key);
                 entry->name; entry++)
                PUSH(*texts, entry->value);
    }
    for (const kl_parameter *p = spec->parameters; p->name; p++)
        PUSH(*texts, p->length ? p->length : "");
}

static void add_texts(const node *n, kli_strings *texts) {
    if (n && n->text)
        PUSH(*texts, n->text);
    if (n)
        EACH (child, n->values)
            add_texts(*child, texts);
}

/* All C++ that the spec itself brings, whose names the kernel may need. */
static kli_strings spec_texts(const kernel *k, const kli_model *model) {
    kli_strings texts = {0};
    EACH (tunable, model->tunables)
        EACH (value, tunable->values)
            if (value->kind == KLI_STRING)
                PUSH(texts, value->string);
    kli_strings all = {0};
    add_expression_texts(&model->spec, &all);
    EACH (expression, all) {
        tokens pieces = outline_lex(k->unit->outline, *expression);
        EACH (t, pieces)
            if (t->kind == KLI_TOKEN_QUOTED && t->end - t->begin >= 2)
                PUSH(texts, copy_of(*expression + t->begin + 1, t->end - t->begin - 2));
    }
    EACH (define, k->code.defines)
        PUSH(texts, strchr(*define, '=') ? strchr(*define, '=') : "");
    add_texts(node_get(k->entry, "signature"), &texts);
    add_texts(node_get(k->entry, "inputs"), &texts);
    add_texts(node_get(k->entry, "symbols"), &texts);
    return texts;
}

static reach *reach_code(const kernel *k, const parse *found, const declaration *d,
                         bool with_overloads, const kli_strings *texts) {
    reach *r = reach_from(k->unit->outline, false, texts);
    reach_item(r, d->item);
    /* Its specialisations and its twins in other branches of an #if; not those in other namespaces.
     */
    const word *name = table_get(&r->o->words, unqualified(d->name));
    for (size_t n = 0; name && n < name->items.count; n++) {
        const item *i = name->items.items[n];
        bool is_other = false;
        EACH (other, found->kernels)
            is_other |= other->item == i && !(with_overloads && kli_equal(other->name, d->name));
        if ((i->says & SAYS_GLOBAL) && i->kind != ITEM_NEVER && !is_other)
            reach_item(r, i);
    }
    reach_close(r);
    return r;
}

/* Only the compiler can tell which overload the arguments mean. */
static const declaration *choose_overload(kernel *k, const parse *found, const declaration *d,
                                          const kli_strings *texts) {
    size_t overloads = 0;
    EACH (other, found->kernels)
        overloads += kli_equal(other->name, d->name);
    if (overloads == 1)
        return d;
    parse *p = read_signature(k, reach_code(k, found, d, true, texts), texts);
    CXCursor function = referenced_below(p->answers[0], CXCursor_FunctionDecl);
    CXCursor pattern = clang_getSpecializedCursorTemplate(function);
    size_t offset;
    const file *f = file_at(
        p, clang_getCursorLocation(clang_Cursor_isNull(pattern) ? function : pattern), &offset);
    parse_free(p);
    EACH (other, found->kernels)
        if (f && other->item == item_at(f, offset))
            return other;
    return d;
}

/* The value of an expression that must not depend on anything but the entry. */
static const char *constant_text(const kernel *k, const char *expression, place at,
                                 const char *what) {
    kernel copy = *k;
    copy.spec.defines = KL_LIST(kl_definition, {"value", located(expression, at, false)});
    kli_model model;
    stand_in unknown = {.kernel = k};
    build_model(&copy, &unknown, &model);
    kli_text text = TEXT;
    if (model.macros.items[0].value->reads)
        FATAL(at, "%s cannot depend on a tunable, an argument or the device", what);
    require(at, kli_eval_code(model.macros.items[0].value, &(kli_env){0}, &text));
    return string_of(&text);
}

static void read_key(kernel *k) {
    const node *key = node_get(k->entry, "tuning_key");
    if (key && key->kind == NODE_MAP) {
        check_keys(key, "expression", "tuning_key");
        const node *given = node_get(key, "expression");
        if (!given)
            FATAL(key->at, "tuning_key must be a name, or {expression: ...}");
        k->spec.tuning_key_expression = expression_of(given, "the tuning key");
    } else if (key && key->is_expression) {
        k->spec.tuning_key_expression = located(key->text, key->at, false);
    } else if (key) {
        k->spec.tuning_key = scalar_text(key, "tuning_key");
    }
}

/* One that no launch changes is worked out now. Else the example's serves klgen's own commands. */
static void settle_key(kernel *k) {
    const kli_expr *key = k->model.key;
    const void *const *args;
    if (!key)
        return;
    place at = place_of((kli_blame){k->spec.tuning_key_expression, 0}, k->at);
    k->spec.tuning_key_expression =
        key->reads ? FORMAT("'' + (%s)", k->spec.tuning_key_expression) : NULL;
    if (example_for(k, &(kli_exprs){&key, 1, 0}, &args))
        return;
    int64_t problem[3] = {1, 1, 1};
    kli_env env = {.device = &k->device, .args = args, .problem = problem};
    kli_scratch scratch;
    kli_value value;
    char number[KLI_NUMBER_SIZE];
    if (key->reads & KLI_READS_PROBLEM)
        require(at, kli_model_problem(&k->model, &env, problem));
    require(at, kli_eval(key, &env, &scratch, &value));
    if (value.kind == KLI_ARRAY || !*kli_value_text(value, number))
        FATAL(at, "the tuning key is %s", value.kind == KLI_ARRAY ? "an array" : "empty");
    k->spec.tuning_key = FORMAT("%s", kli_value_text(value, number));
}

static void read_names(kernel *k) {
    read_key(k);
    const node *types = as_list(node_get(k->entry, "signature"), "signature");
    kli_strings texts = {0};
    EACH (type, types->values)
        PUSH(texts, scalar_text(*type, "a type"));
    if (node_get(k->entry, "signature"))
        k->spec.signature =
            constant_text(k, text_expression(k, joined(&texts, ", ")), types->at, "signature");
}

/* Settles at build time what libkl would otherwise work out at each start. */
static void settle_macros(kernel *k) {
    for (kl_tunable *tunable = (kl_tunable *)k->spec.tune; tunable->name; tunable++) {
        tunable->macro = KL_MACRO_NEVER;
        EACH (macro, k->model.macros)
            if (macro->name == tunable->name)
                tunable->macro = KL_MACRO_ALWAYS;
    }
}

static void add_indices(const token *t, const token *end, kli_strings *found) {
    if (!kli_is_one_of(t->word->text, "threadIdx blockIdx thread_index group_index block_index"))
        return;
    const char *name = *t->word->text == 't' ? "threadIdx" : "blockIdx";
    bool is_call = t + 2 < end && token_is(t + 1, "(");
    if (!is_call && !kli_ends_with(t->word->text, "Idx"))
        return;
    t += is_call ? 2 : 0;
    bool names_axis =
        t + 2 < end && token_is(t + 1, ".") && kli_is_one_of(t[2].word->text, "x y z");
    for (const char *axis = "yz"; *axis; axis++) {
        const char *index = FORMAT("%s.%c", name, *axis);
        if ((!names_axis || *t[2].word->text == *axis) && !kli_strings_have(found, index))
            PUSH(*found, index);
    }
}

/* Which of the indices in y and z the code may read; NULL for none. */
static const char *indices_read(const reach *code) {
    kli_strings found = {0};
    EACH (i, code->items)
        for (size_t at = (*i)->first; at <= (*i)->last; at++)
            add_indices(&(*i)->file->tokens.items[at], &(*i)->file->tokens.items[(*i)->last + 1],
                        &found);
    EACH (w, code->words)
        EACH (macro, (*w)->macros)
            EACH (t, (*macro)->tokens)
                add_indices(t, (*macro)->tokens.items + (*macro)->tokens.count, &found);
    return found.count ? joined(&found, " ") : NULL;
}

static void check_divisor(const kernel *k, const kli_value *config) {
    const kli_size_exprs *divisor = &k->model.divisor;
    int64_t sizes[3];
    if (!divisor->axes[0] || divisor->reads & (KLI_READS_LAUNCH | KLI_READS_BLOCK) ||
        kli_eval_size(divisor, &(kli_env){.config = config, .device = &k->device}, sizes) != KL_OK)
        return;
    for (size_t axis = 0; axis < 3; axis++)
        if (sizes[axis] < 1)
            FATAL(place_of((kli_blame){k->spec.grid_divisor[axis], 0}, k->at),
                  "grid_divisor must be at least 1, but is %lld for the default, {%s}",
                  (long long)sizes[axis], kli_config_text(&heap, &k->model, config));
}

static void check_default(const kernel *k) {
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(&k->model, config);
    check_divisor(k, config);
    if (kli_config_check(&k->model, config, &k->device) == KL_OK)
        return;
    const char *cause = FORMAT("%s", kl_last_error());
    const kli_expr *broken =
        kli_config_broken(&k->model, &(kli_env){.config = config, .device = &k->device}, false);
    FATAL(place_of((kli_blame){broken ? broken->source : k->spec.block_size[0], 0}, k->at),
          "the default configuration of '%s', {%s}, is invalid: %s", k->name,
          kli_config_text(&heap, &k->model, config), cause);
}

static const parse *parse_under_entry(kernel *k, kli_model *draft) {
    kli_value config[KLI_MAX_TUNABLES];
    build_model(k, &(stand_in){.kernel = k}, draft);
    k->draft = k->draft ? k->draft : memcpy(NEW(kli_model, 1), draft, sizeof *draft);
    kli_config_default(draft, config);
    k->default_program = build_program(k, draft, config, NULL).text;
    return parse_kernels(k->unit, k->default_program, &k->code);
}

static const declaration *declaration_of(const kernel *k, const parse *found) {
    const node *function = node_get(k->entry, "function");
    return find_kernel(found, function ? function->text : k->name, k->entry,
                       function ? function->at : k->at);
}

void bind_kernel(kernel *k) {
    read_constants(k);
    read_entry(k);
    kli_model draft;
    const declaration *d = declaration_of(k, parse_under_entry(k, &draft));
    k->item = d->item;
    if (k->choices.count) {
        number_choices(k, d);
        read_entry(k);
        k->item = d->item;
    }
    take_pack_from_functor(k, d);
    bind_template_arguments(k, d);
    read_names(k);
    if (!k->is_optional && !k->family)
        return;
    kli_value config[KLI_MAX_TUNABLES];
    build_model(k, &(stand_in){.kernel = k}, &draft);
    kli_config_default(&draft, config);
    kli_program program = build_program(k, &draft, config, NULL);
    parse_request request =
        instance_request(k, reach_from(k->unit->outline, true, &(kli_strings){0}), &program);
    expect_questions(&request);
}

void resolve_kernel(kernel *k) {
    const parse *found = parse_kernels(k->unit, k->default_program, &k->code);
    kli_model draft;
    stand_in unknown = {.kernel = k};
    build_model(k, &unknown, &draft);
    kli_strings texts = spec_texts(k, &draft);
    const declaration *d = choose_overload(k, found, declaration_of(k, found), &texts);
    k->item = d->item;
    k->is_local = clang_getCursorLinkage(d->cursor) != CXLinkage_External;
    k->reach = reach_code(k, found, d, false, &texts);
    k->spec.indices = indices_read(k->reach);
    k->code.sources = k->spec.sources = compact_sources(k->reach, &(edits){0});
    build_model(k, &unknown, &k->model);
    check_macro_use(k, k->reach, found);
    plan_wrapper(k, d);
    parse *p = read_signature(k, k->reach, &texts);
    read_variables(k, k->reach);
    add_size_parameters(k, &draft);
    add_parameter_tables(k);
    build_model(k, NULL, &k->model);
    check_constants(k);
    check_rounding(k);
    check_variable_templates(k);
    check_likely_slips(k);
    plan_sharing(k);
    add_parameter_tables(k);
    keep_baked_types(k);
    settle_key(k);
    settle_macros(k);
    settle_code(k);
    check_default(k);
    warn_missing_headers(p);
    parse_free(p);
}
