/* From a kernel's entry and its source to the complete spec that its stub holds. */
#include "klgen/spec/unit.h"
#include "spec/config.h"

enum {
    MOST_MEMBERS = 4096
};

void build_model(const kernel *k, stand_in *unknown_names, kli_model *model) {
    kli_model_options options = {.stand_in = unknown_names ? give_stand_in : NULL,
                                 .user = unknown_names,
                                 .earlier = k->draft};
    if (kli_model_build(&heap, &k->spec, &options, model) == KL_OK)
        return;
    const char *hint = "";
    for (const kl_definition *define = k->spec.defines; define->name; define++)
        if (define->value == options.blame.text && !strstr(kl_last_error(), "did you mean"))
            hint = "; C++ text is written {text: ...}";
    FATAL(place_of(options.blame, k->at), "%s%s", kl_last_error(), hint);
}

kli_program build_program(const kernel *k, const kli_model *model, const kli_value *config,
                          const void *const *args) {
    int64_t problem[3] = {1, 1, 1};
    kli_env env = {.config = config, .device = &k->device, .args = args, .problem = problem};
    bool bakes_problem = false;
    EACH (baked, model->baked)
        bakes_problem |= ((*baked)->reads & KLI_READS_PROBLEM) != 0;
    if (args && bakes_problem)
        require(k->at, kli_model_problem(model, &env, problem));
    kli_program program;
    if (kli_program_build(&heap, model, &k->code, &env, &program) != KL_OK)
        FATAL(k->at, "%s%s", kl_last_error(),
              args || !node_get(k->entry, "defines")
                  ? ""
                  : " (a baked value without an 'example' is taken as 1)");
    return program;
}

static void add_expression_texts(const kl_spec *spec, kli_strings *texts) {
    const kl_definition *lists[] = {spec->set, spec->defines};
    for (size_t i = 0; i < KLI_COUNT(lists); i++)
        for (const kl_definition *entry = lists[i]; entry->name; entry++)
            PUSH(*texts, entry->value);
    const char *const *arrays[] = {spec->template_args, spec->restrictions};
    for (size_t i = 0; i < KLI_COUNT(arrays); i++)
        for (const char *const *text = arrays[i]; *text; text++)
            PUSH(*texts, *text);
    const char *const *sizes[] = {spec->problem_size, spec->block_size, spec->grid_divisor,
                                  spec->grid_size, spec->cluster_size};
    for (size_t i = 0; i < 3 * KLI_COUNT(sizes); i++)
        PUSH(*texts, sizes[i / 3][i % 3] ? sizes[i / 3][i % 3] : "");
    PUSH(*texts, spec->shared_memory ? spec->shared_memory : "");
    PUSH(*texts, spec->atol ? spec->atol : "");
    PUSH(*texts, spec->rtol ? spec->rtol : "");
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
    const word *name =
        table_get(&r->o->words, strrchr(d->name, ':') ? strrchr(d->name, ':') + 1 : d->name);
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

static void read_names(kernel *k) {
    const node *key = node_get(k->entry, "tuning_key");
    if (key) {
        const char *text = scalar_text(key, "tuning_key");
        k->spec.tuning_key =
            key->is_expression ? constant_text(k, text, key->at, "tuning_key") : text;
    }
    const node *types = as_list(node_get(k->entry, "signature"), "signature");
    kli_strings texts = {0};
    EACH (type, types->values)
        PUSH(texts, scalar_text(*type, "a type"));
    if (node_get(k->entry, "signature"))
        k->spec.signature =
            constant_text(k, text_expression(k, joined(&texts, ", ")), types->at, "signature");
}

static void add_size_inputs(kernel *k, const kli_model *draft) {
    static ctype dim3 = {
        .kind = TYPE_SCALAR, .spelling = "kl_dim3", .size = sizeof(kl_dim3), .alignment = 8};
    signature *s = &k->signature;
    __typeof__(s->parameters) rest = s->parameters;
    memset(&s->parameters, 0, sizeof s->parameters);
    if (!k->spec.problem_size[0] && !k->spec.grid_size[0])
        PUSH(s->parameters,
             (parameter){"problem_size", "kl_dim3", &dim3, KL_ROLE_PROBLEM_SIZE, k->at});
    if (!draft->block.axes[0] && draft->block_rule == KL_BLOCK_GIVEN)
        PUSH(s->parameters, (parameter){"block_size", "kl_dim3", &dim3, KL_ROLE_BLOCK_SIZE, k->at});
    EACH (p, rest)
        PUSH(s->parameters, *p);
}

typedef LIST(kl_member) members;

static void add_members(members *list, const char *path, ctype *type, size_t bit_offset,
                        int bit_width) {
    size_t count;
    const ctype *element = element_of(type, &count);
    if (list->count == MOST_MEMBERS)
        return;
    if (type->kind == TYPE_ARRAY &&
        (type->target->kind == TYPE_ARRAY || type->target->kind == TYPE_RECORD))
        for (size_t i = 0; i < type->count && list->count < MOST_MEMBERS; i++)
            add_members(list, FORMAT("%s[%zu]", path, i), type->target,
                        bit_offset + 8 * i * type->target->size, -1);
    EACH (field, type->fields)
        if (*field->name || field->bit_width < 0)
            add_members(list, *field->name ? FORMAT("%s.%s", path, field->name) : path, field->type,
                        bit_offset + field->bit_offset, field->bit_width);
    if (strpbrk(path, ".[") && element->kind != TYPE_RECORD && count)
        PUSH(*list, (kl_member){path, table_type(type), type->size, bit_offset / 8,
                                (unsigned char)(bit_offset % 8),
                                (unsigned char)(bit_width > 0 ? bit_width : 0)});
}

static size_t find_parameter(const kernel *k, const node *key, size_t length, bool may_be_size) {
    const char *name = copy_of(key->text, length);
    kli_suggestion suggestion = {.word = name};
    for (size_t i = k->signature.parameters.count; i-- > 0;) {
        const parameter *p = &k->signature.parameters.items[i];
        if (kli_equal(p->name, name) && (may_be_size || p->role <= KL_ROLE_INPUT))
            return i;
        kli_suggest(&suggestion, p->name);
    }
    FATAL(key->at, "kernel '%s' has no argument '%s'%s", k->name, name,
          kli_suggestion_text(&suggestion));
}

static void add_tables(kernel *k) {
    const signature *s = &k->signature;
    kl_parameter *table = NEW(kl_parameter, s->parameters.count + 1);
    members all = {0};
    for (size_t i = 0; i < s->parameters.count; i++) {
        const parameter *p = &s->parameters.items[i];
        table[i] = (kl_parameter){.name = located(p->name, p->at, true),
                                  .type = table_type(p->type),
                                  .size = p->type->size,
                                  .role = p->role,
                                  .type_name = p->type_name};
        if (p->type->kind == TYPE_POINTER) {
            table[i].element_type = component_type(p->type->target);
            table[i].element_size = p->type->target->kind == TYPE_VOID ? 1 : p->type->target->size;
        }
        add_members(&all, p->name, p->type, 0, -1);
    }
    const node *buffers = as_map(node_get(k->entry, "buffers"), "buffers");
    for (size_t i = 0; i < buffers->keys.count; i++) {
        const node *key = buffers->keys.items[i];
        kl_parameter *buffer = &table[find_parameter(k, key, strlen(key->text), false)];
        if (buffer->type != KL_TYPE_POINTER)
            FATAL(key->at, "'%s' has type '%s', and a buffer must be a pointer", key->text,
                  buffer->type_name);
        buffer->length = expression_of(buffers->values.items[i], "a buffer's length");
    }
    const node *examples = as_map(node_get(k->entry, "example"), "example");
    EACH (key, examples->keys)
        find_parameter(k, *key, strcspn((*key)->text, ".["), true);
    kl_symbol *symbols = NEW(kl_symbol, s->symbols.count + 1);
    for (size_t i = 0; i < s->symbols.count; i++) {
        const symbol *y = &s->symbols.items[i];
        symbols[i] = (kl_symbol){y->name, y->count * y->element->size, y->use};
    }
    k->spec.parameters = table;
    k->spec.members = all.items;
    k->spec.symbols = symbols;
}

/* Settles at build time what libkl would otherwise work out at each start. */
static void settle(kernel *k) {
    kli_strings texts = {0};
    add_expression_texts(&k->model.spec, &texts);
    const char *all = joined(&texts, " ");
    members used = {0};
    for (const kl_member *member = k->model.spec.members; member->name; member++)
        if (strstr(all, member->name))
            PUSH(used, *member);
    k->spec.members = used.items;
    for (kl_tunable *tunable = (kl_tunable *)k->spec.tune; tunable->name; tunable++) {
        tunable->macro = KL_MACRO_NEVER;
        EACH (macro, k->model.macros)
            if (macro->name == tunable->name)
                tunable->macro = KL_MACRO_ALWAYS;
    }
    kli_strings options = {0};
    EACH (option, k->code.options)
        PUSH(options, *option);
    EACH (define, k->code.defines)
        PUSH(options, FORMAT("-D%s", *define));
    k->spec.options = options.items;
    k->spec.headers = k->code.headers.items;
    char hash[KLI_HASH_TEXT_SIZE];
    kli_hash_print(kli_sources_code_hash(k->spec.sources), hash);
    k->source_hash = FORMAT("%s", hash);
    build_model(k, NULL, &k->model);
}

/* Libraries read some macros, and must not be included before those. */
static bool has_library_macro(const kli_model *model) {
    EACH (macro, model->macros)
        if (macro->name[0] == '_' || kli_starts_with(macro->name, "CU") ||
            kli_starts_with(macro->name, "CCCL") || kli_starts_with(macro->name, "THRUST") ||
            kli_equal(macro->name, "NDEBUG"))
            return true;
    return false;
}

static void add_library_headers(kernel *k, const reach *code) {
    kli_strings headers = implied_headers(code);
    kli_strings leading = k->code.headers.count || has_library_macro(&k->model)
                              ? (kli_strings){0}
                              : leading_headers(code);
    EACH (header, leading)
        if (!kli_strings_have(&headers, *header))
            PUSH(headers, *header);
    EACH (header, k->code.headers)
        PUSH(headers, *header);
    k->code.headers = headers;
}

static void check_default(const kernel *k) {
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(&k->model, config);
    if (kli_config_check(&k->model, config, &k->device) == KL_OK)
        return;
    const char *cause = FORMAT("%s", kl_last_error());
    const kli_expr *broken =
        kli_config_broken(&k->model, &(kli_env){.config = config, .device = &k->device}, false);
    FATAL(place_of((kli_blame){broken ? broken->source : k->spec.block_size[0], 0}, k->at),
          "the default configuration of '%s', {%s}, is invalid: %s", k->name,
          kli_config_text(&heap, &k->model, config), cause);
}

void resolve_kernel(kernel *k) {
    read_entry(k);
    kli_model draft;
    kli_value config[KLI_MAX_TUNABLES];
    stand_in unknown = {.kernel = k};
    build_model(k, &unknown, &draft);
    k->draft = memcpy(NEW(kli_model, 1), &draft, sizeof draft);
    kli_config_default(&draft, config);
    const parse *found = discover(k->unit, build_program(k, &draft, config, NULL).text, &k->code);
    const node *function = node_get(k->entry, "function");
    const declaration *d =
        find_kernel(found, k->spec.function, k->entry, function ? function->at : k->at);
    k->item = d->item;
    bind_template_arguments(k, d);
    read_names(k);

    build_model(k, &unknown, &draft);
    kli_strings texts = spec_texts(k, &draft);
    d = choose_overload(k, found, d, &texts);
    k->item = d->item;
    const reach *code = reach_code(k, found, d, false, &texts);
    k->launches_kernels = code->launches_kernels;
    k->code.sources = k->spec.sources = compact_sources(code);
    build_model(k, &unknown, &k->model);
    check_agreement(k, code, found);
    parse *p = read_signature(k, code, &texts);
    add_size_inputs(k, &draft);
    add_tables(k);
    build_model(k, NULL, &k->model);
    add_library_headers(k, code);
    settle(k);
    check_default(k);
    warn_about_state(k, code, p);
    warn_missing_headers(p);
    parse_free(p);
}
