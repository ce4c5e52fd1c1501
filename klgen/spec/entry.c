/* From a kernel's entry to the fields of its kl_spec, with the place of each text remembered. */
#include <inttypes.h>
#include <stdlib.h>

#include "klgen/spec/entry.h"
#include "klgen/spec/example.h"
#include "klgen/spec/yaml_keys.h"

void check_entry_keys(const node *entry, const char *where) {
    kli_strings names = {0};
    for (const yaml_key *key = yaml_keys; key->name; key++)
        PUSH(names, key->name);
    check_keys(entry, joined(&names, " "), where);
    /* Taken as absent, a value that was left out by accident would silently change the launch. */
    KLI_EACH_KEY (key) {
        size_t i = node_index(entry, key->name);
        if (i != SIZE_MAX && entry->values.items[i]->kind == NODE_NULL &&
            !*entry->values.items[i]->text &&
            (key->kind == KLI_KEY_SIZE || key->flags & KLI_KEY_CAPTURED))
            FATAL(entry->keys.items[i]->at,
                  "%s has no value; '~' removes one that 'defaults' gives", key->name);
    }
}

node *merge_entries(node *base, node *over) {
    if (base && node_get(over, "grid_size") && !node_get(over, "grid_divisor"))
        base = without_key(base, "grid_divisor");
    if (base && node_get(over, "grid_divisor") && !node_get(over, "grid_size"))
        base = without_key(base, "grid_size");
    node *merged = node_merge(base, over);
    /* The entry's own names come first in a call. */
    node *own = node_get(over, "for");
    if (own && node_get(base, "for"))
        node_put(merged, new_scalar("for", own->at), node_merge(own, node_get(merged, "for")));
    return merged;
}

static const char *option_name(const char *option) {
    option += strspn(option, "-");
    return copy_of(option, strcspn(option, "=( "));
}

static bool is_overridden(const char *inherited, const node *entry, const kli_strings *given[2]) {
    const char *name = option_name(inherited);
    if (*name == 'D' && (node_get(node_get(entry, "tune"), name + 1) ||
                         node_get(node_get(entry, "defines"), name + 1)))
        return true;
    for (size_t i = 0; i < 2; i++)
        EACH (option, *given[i])
            if (kli_equal(option_name(*option), name))
                return true;
    return false;
}

kli_code unit_code(const unit *u, const node *entry) {
    const node *given = as_list(node_get(entry, "options"), "options");
    kli_strings options = {0};
    EACH (option, given->values)
        PUSH(options, scalar_text(*option, "an option"));
    kli_code code = {0};
    EACH (option, u->settings->inherited)
        if (!is_overridden(*option, entry,
                           (const kli_strings *[]){&u->settings->options, &options}))
            require((place){0}, kli_code_add(&heap, &code, NULL, KL_STRINGS(*option)));
    const kli_strings inherited_folders = code.folders;
    code.folders = (kli_strings){0};
    require((place){0}, kli_code_add(&heap, &code, NULL, u->settings->options.items));
    size_t own_folders = code.folders.count;
    require(given->at, kli_code_add(&heap, &code, NULL, options.items));
    for (size_t i = own_folders; i < code.folders.count; i++)
        code.folders.items[i] = path_in(u->folder, code.folders.items[i]);
    EACH (folder, inherited_folders)
        PUSH(code.folders, *folder);
    EACH (header, u->inherited_headers)
        PUSH(code.headers, *header);
    /* Kernel Launcher defines these. Elsewhere, a source that tests them expects a tuner's macros.
     */
    static const char *const with_pragmas[] = {"KERNEL_LAUNCHER", "kernel_tuner"};
    for (size_t i = 0; u->has_pragmas && i < KLI_COUNT(with_pragmas); i++)
        if (source_mentions(u->outline, with_pragmas[i]) &&
            !node_get(node_get(entry, "defines"), with_pragmas[i]) &&
            !kli_strings_have(&code.options, FORMAT("-U%s", with_pragmas[i])))
            PUSH(code.defines, with_pragmas[i]);
    const node *headers = as_list(node_get(entry, "headers"), "headers");
    EACH (header, headers->values)
        PUSH(code.headers, table_get(&u->header_names, (*header)->text));
    return code;
}

static const char *name_of(const node *key) {
    return located(key->text, key->at, true);
}

/* A plain value is a number or a boolean if it reads as one, and otherwise a string. */
static const char *constant_of(const node *n, const char *what) {
    const char *text = expression_of(n, what);
    if (n->quoted)
        return as_expression(text);
    kli_values values = {0};
    kli_blame blame;
    kl_status status = kli_parse_constants(&heap, text, &values, &blame);
    if (status == KL_OK && values.count != 1)
        FATAL(n->at, "'%s' is not one value; a list goes in brackets, and a decimal has a point",
              text);
    if (status == KL_OK)
        return text;
    if (n->is_expression || strchr("0123456789.+-", *text))
        FATAL(place_of(blame, n->at), "%s", kl_last_error());
    return as_expression(text);
}

static const char *constants_of(node *n, const char *what) {
    const node *list = as_list(n, what);
    if (list->values.count > KLI_MAX_VALUES)
        FATAL(list->at, "%s has more than the limit of %d values", what, KLI_MAX_VALUES);
    kli_strings texts = {0};
    const char *each = FORMAT("a value of %s", what);
    EACH (value, list->values)
        PUSH(texts, constant_of(*value, each));
    return located(joined(&texts, ", "), list->at, false);
}

static int64_t range_bound(const node *range, const char *key) {
    const node *n = node_get(range, key);
    if (!n)
        FATAL(range->at, "a range needs '%s'", key);
    kli_values values = {0};
    kli_blame blame;
    require(n->at, kli_parse_constants(&heap, scalar_text(n, key), &values, &blame));
    if (values.count != 1 || values.items[0].kind != KLI_INT)
        FATAL(n->at, "'%s' must be an integer; list the values if they are not", key);
    return values.items[0].integer;
}

static const char *range_of(const node *range) {
    int64_t value = range_bound(range, "from");
    int64_t last = range_bound(range, "to");
    int64_t step = node_get(range, "step") ? range_bound(range, "step") : 1;
    if (step < 1 || last < value)
        FATAL(range->at, "a range needs 'from' at most 'to', and a 'step' of 1 or more");
    kli_strings texts = {0};
    do {
        if (texts.count == KLI_MAX_VALUES)
            FATAL(range->at, "the range has more than the limit of %d values", KLI_MAX_VALUES);
        PUSH(texts, FORMAT("%" PRId64, value));
    } while (!__builtin_add_overflow(value, step, &value) && value <= last);
    return located(joined(&texts, ", "), range->at, false);
}

static kl_tunable read_tunable(const node *key, node *n) {
    const char *what = FORMAT("tunable '%s'", key->text);
    kl_tunable tunable = {.name = name_of(key)};
    if (n->kind != NODE_MAP) {
        tunable.values = constants_of(n, what);
        return tunable;
    }
    check_keys(n, "values from to step default priors macro", what);
    node *values = node_get(n, "values");
    bool is_range = node_get(n, "from") || node_get(n, "to") || node_get(n, "step");
    if (is_range == (values != NULL))
        FATAL(n->at, "%s needs either 'values', or 'from' and 'to'", what);
    if (values && values->kind == NODE_MAP)
        check_keys(values, "from to step", "a range");
    tunable.values = values && values->kind != NODE_MAP ? constants_of(values, what)
                                                        : range_of(values ? values : n);
    const node *chosen = node_get(n, "default");
    if (chosen)
        tunable.default_value = located(constant_of(chosen, "default"), chosen->at, false);
    if (node_get(n, "priors"))
        tunable.priors = constants_of(node_get(n, "priors"), "priors");
    if (node_get(n, "macro"))
        tunable.macro =
            scalar_bool(node_get(n, "macro"), "macro") ? KL_MACRO_ALWAYS : KL_MACRO_NEVER;
    return tunable;
}

static parameter_kind kind_in_head(const item *i, const char *name) {
    const token *t = i->file->tokens.items;
    for (size_t at = i->first + 1; at + 1 < i->head; at++)
        if (token_is(&t[at], name) && kli_is_one_of(t[at + 1].word->text, ", > =") &&
            (t[at - 1].kind == KLI_TOKEN_NAME || token_is(&t[at - 1], "...")))
            return token_is(&t[at - 1], "...")                             ? A_PACK
                   : kli_is_one_of(t[at - 1].word->text, "class typename") ? A_TYPE
                                                                           : A_VALUE;
    return NO_PARAMETER;
}

parameter_kind parameter_kind_of(const outline *o, const item *kernel_item, const char *name) {
    const word *function =
        kernel_item && kernel_item->names.count ? kernel_item->names.items[0] : NULL;
    EACH (i, o->items)
        if (((*i)->says & SAYS_GLOBAL) &&
            (!function || ((*i)->names.count && (*i)->names.items[0] == function)) &&
            kind_in_head(*i, name))
            return kind_in_head(*i, name);
    return NO_PARAMETER;
}

bool is_any_template_parameter(const outline *o, const char *name) {
    EACH (i, o->items) {
        if (kind_in_head(*i, name))
            return true;
        EACH (method, (*i)->methods)
            if (kind_in_head(*method, name))
                return true;
    }
    return false;
}

static const kl_tunable *read_tunables(const kernel *k) {
    const node *map = as_map(node_get(k->entry, "tune"), "tune");
    kl_tunable *tunables = NEW(kl_tunable, map->keys.count + 1);
    kl_tunable *next = tunables;
    for (size_t i = 0; i < map->keys.count; i++) {
        *next = read_tunable(map->keys.items[i], map->values.items[i]);
        /* As a macro, a template parameter's name would break the template's own declaration. */
        if (parameter_kind_of(k->unit->outline, k->item, next->name)) {
            if (next->macro == KL_MACRO_ALWAYS)
                FATAL(map->keys.items[i]->at,
                      "'%s' is a template parameter, so it cannot be a macro", next->name);
            next->macro = KL_MACRO_NEVER;
        }
        next++;
    }
    return tunables;
}

static const char *define_of(const node *key, const node *value) {
    if (value->kind == NODE_NULL)
        FATAL(key->at, "the macro '%s' has no value; write 1, or {text: \"\"} for an empty one",
              key->text);
    if (value->kind != NODE_MAP || (value->keys.count && strchr(value->keys.items[0]->text, '?')))
        return expression_of(value, FORMAT("the macro '%s'", key->text));
    check_keys(value, "text", FORMAT("the macro '%s'", key->text));
    const node *text = node_get(value, "text");
    const char *code = text ? scalar_text(text, "text") : "";
    return located(as_expression(replaced(code, "\n", " ")), value->at, false);
}

static const kl_definition *read_definitions(const node *entry, const char *key) {
    const node *map = as_map(node_get(entry, key), key);
    kl_definition *list = NEW(kl_definition, map->keys.count + 1);
    for (size_t i = 0; i < map->keys.count; i++) {
        const node *name = map->keys.items[i];
        const node *value = map->values.items[i];
        list[i].name = name_of(name);
        list[i].value = kli_equal(key, "defines")
                            ? define_of(name, value)
                            : expression_of(value, FORMAT("'%s'", name->text));
    }
    return list;
}

static const char *list_item(const node *n, const char *what) {
    const char *text = expression_of(n, what);
    int open = 0;
    for (const char *c = text; *c; c++)
        open += (*c == '(') - (*c == ')');
    if (open > 0 && !n->quoted && !n->is_expression &&
        line_start(n->at.text, n->at.line)[n->at.column - 1 + strlen(text)] == ',')
        FATAL(n->at, "inside [], YAML ends an item at each comma; put this expression in quotes");
    return text;
}

static void read_size(const node *entry, const char *key, const char *texts[3]) {
    const node *list = as_list(node_get(entry, key), key);
    for (size_t axis = 0; axis < list->values.count; axis++) {
        if (axis == 3)
            FATAL(list->values.items[axis]->at, "%s has more than three axes", key);
        texts[axis] = list_item(list->values.items[axis], FORMAT("an axis of %s", key));
        const char *inside = texts[axis] + (*texts[axis] == '(');
        if (inside[strcspn(inside, ",(<'\"")] == ',')
            FATAL(list->values.items[axis]->at, "write the axes of %s as a list: [x, y]", key);
    }
    if (node_get(entry, key) && !list->values.count)
        FATAL(list->at, "%s needs one to three expressions", key);
}

static void read_tolerance(const node *entry, kl_spec *spec) {
    const node *map = as_map(node_get(entry, "tolerance"), "tolerance");
    check_keys(map, "atol rtol", "tolerance");
    if (node_get(map, "atol"))
        spec->atol = expression_of(node_get(map, "atol"), "atol");
    if (node_get(map, "rtol"))
        spec->rtol = expression_of(node_get(map, "rtol"), "rtol");
}

static const char *const *read_list(node *given, const char *key) {
    kli_strings texts = {0};
    const node *list = as_list(given, key);
    const char *each = FORMAT("an item of %s", key);
    EACH (value, list->values)
        PUSH(texts, list_item(*value, each));
    return texts.items;
}

static void read_key(const node *entry, const kli_key *key, kl_spec *spec) {
    node *given = node_get(entry, key->name);
    if (key->kind == KLI_KEY_DEFINITIONS)
        *KLI_IN_SPEC(const kl_definition *, spec, key) = read_definitions(entry, key->name);
    else if (key->kind == KLI_KEY_SIZE)
        read_size(entry, key->name, KLI_IN_SPEC(const char *, spec, key));
    else if (key->kind == KLI_KEY_TEXTS || key->kind == KLI_KEY_EXPRESSIONS)
        *KLI_IN_SPEC(const char *const *, spec, key) = read_list(given, key->name);
    else if (given && key->kind == KLI_KEY_SWITCH)
        *KLI_IN_SPEC(bool, spec, key) = scalar_bool(given, key->name);
    else if (given)
        *KLI_IN_SPEC(const char *, spec, key) =
            (key->kind == KLI_KEY_TEXT ? scalar_text : expression_of)(given, key->name);
}

/* Also takes out the options that only say what both compilers allow here. */
static void read_compiler(kernel *k) {
    const node *given = node_get(k->entry, "compiler");
    const char *name = given ? scalar_text(given, "compiler") : NULL;
    kli_strings left = {0};
    EACH (option, k->code.options) {
        if (kli_starts_with(*option, "--compiler="))
            name = given ? name : strchr(*option, '=') + 1;
        else if (!kli_is_one_of(*option + strspn(*option, "-"),
                                "expt-relaxed-constexpr extended-lambda expt-extended-lambda"))
            PUSH(left, *option);
    }
    k->code.options = left;
    if (name && strcasecmp(name, "nvcc") != 0 && strcasecmp(name, "nvrtc") != 0)
        FATAL(given ? given->at : k->at, "compiler must be nvrtc or nvcc, not '%s'", name);
    k->compiler = !name ? EITHER_COMPILER : strcasecmp(name, "nvcc") ? WITH_NVRTC : WITH_NVCC;
}

void read_entry(kernel *k) {
    const node *entry = k->entry;
    kl_spec *spec = &k->spec;
    *spec = (kl_spec){.name = k->name, .function = k->name};
    for (const yaml_key *key = yaml_keys; key->name; key++) {
        kli_key row = spec_key(key->name);
        if (!key->has_own_reader)
            read_key(entry, &row, spec);
    }
    k->item = find_kernel_item(k->unit->outline, spec->function);
    k->code = unit_code(k->unit, entry);
    read_compiler(k);
    k->code.sources = spec->sources = must(kli_sources_list(&k->unit->sources));
    k->device =
        typical_device("", (int)strtol(k->unit->settings->architectures.items[0], NULL, 10));
    spec->tune = read_tunables(k);
    read_tolerance(entry, spec);
    read_examples(k);
}
