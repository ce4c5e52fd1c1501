/* Turns a capture's kernel and space back into a spec, for libkl to validate like any other. */
#include <inttypes.h>

#include "base/file.h"
#include "base/settings.h"
#include "capture/capture.h"

kl_status read_text(const json_t *json, const char *what, const char **text) {
    if ((*text = json_string_value(json)))
        return KL_OK;
    char *bytes = NEW(char, json_array_size(json) + 1);
    for (size_t i = 0; i < json_array_size(json); i++)
        bytes[i] = (char)json_integer_value(json_array_get(json, i));
    *text = bytes;
    return *bytes ? KL_OK : BAD_FILE("\"%s\" must be a string", what);
}

static kl_status write_expression(const json_t *json, kli_text *out);

static kl_status write_leaf(const char *name, const json_t *operand, kli_text *out) {
    const char *word = json_string_value(operand);
    json_int_t axis = json_is_integer(operand) ? json_integer_value(operand) : -1;
    char number[KLI_NUMBER_SIZE];
    if (kli_equal(name, "float32") && json_is_number(operand)) {
        kli_print_real(number, json_number_value(operand), false);
        kli_text_format(out, "%sf", number);
    } else if (kli_is_one_of(name, "parameter device_attribute") && word &&
               kli_is_identifier(word)) {
        kli_text_format(out, "%s%s", *name == 'd' ? "DEVICE_" : "", word);
    } else if (kli_is_one_of(name, "problem_size block_size") && axis >= 0 && axis < 3) {
        kli_text_format(out, "%s.%c", *name == 'b' ? "block" : name, "xyz"[axis]);
    } else {
        return BAD_FILE("the operator '%s' has a wrong operand", name);
    }
    return KL_OK;
}

static kl_status write_operand(const json_t *json, kli_text *out) {
    const char *name = kli_string_at(json, "operator");
    bool needs_brackets = name && !kli_is_name_start(*name);
    kli_text_add(out, needs_brackets ? "(" : "");
    KLI_TRY(write_expression(json, out));
    kli_text_add(out, needs_brackets ? ")" : "");
    return KL_OK;
}

static kl_status write_operation(const char *name, const json_t *operands, kli_text *out) {
    size_t count = json_array_size(operands);
    bool is_call = kli_is_name_start(*name);
    bool is_choice = kli_equal(name, "?:");
    bool is_known = false;
    for (size_t op = 0; op < KLI_COUNT(kli_operator_names); op++)
        is_known |= kli_operator_names[op] && kli_equal(kli_operator_names[op], name);
    if (!is_known || !count || (!is_call && (is_choice ? count != 3 : count > 2)))
        return BAD_FILE("there is no operator '%s' of %zu operands", name, count);
    if (is_call || count == 1)
        kli_text_format(out, is_call ? "%s(" : "%s", name);
    for (size_t i = 0; i < count; i++) {
        if (i)
            kli_text_format(out, is_call ? ", " : " %s ", is_choice ? (i == 1 ? "?" : ":") : name);
        KLI_TRY((is_call ? write_expression : write_operand)(json_array_get(operands, i), out));
    }
    kli_text_add(out, is_call ? ")" : "");
    return KL_OK;
}

static kl_status write_expression(const json_t *json, kli_text *out) {
    const char *name = kli_string_at(json, "operator");
    const json_t *operands = json_object_get(json, "operands");
    kli_value value;
    if (json_is_array(json)) {
        value = kli_string("");
        KLI_TRY(read_text(json, "a list in an expression", &value.string));
    } else if (!name && !kli_read_value(json, &value)) {
        return BAD_FILE("an expression must be a value, or have an \"operator\"");
    }
    if (!name) {
        kli_value_print(value, out);
        return KL_OK;
    }
    if (kli_is_one_of(name, "float32 parameter device_attribute problem_size block_size"))
        return write_leaf(name, json_array_get(operands, 0), out);
    return write_operation(name, operands, out);
}

static kl_status read_expression(const json_t *json, const char *key, const char **text) {
    kli_text out = TEXT;
    if (write_expression(json, &out) != KL_OK)
        return BAD_FILE("in \"%s\": %s", key, kl_last_error());
    *text = string_of(&out);
    return KL_OK;
}

static kl_status read_list(const json_t *object, const char *key, kli_strings *texts) {
    const json_t *list = json_object_get(object, key);
    if (list && !json_is_array(list))
        return BAD_FILE("\"%s\" must be a list", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        PUSH(*texts, NULL);
        KLI_TRY(read_expression(json_array_get(list, i), key, &LAST(*texts)));
    }
    return KL_OK;
}

static kl_status read_size(const json_t *kernel, const kli_key *key, const char *axes[3]) {
    kli_strings texts = {0};
    KLI_TRY(read_list(kernel, key->name, &texts));
    if (texts.count > 3)
        return BAD_FILE("\"%s\" has more than three axes", key->name);
    for (size_t axis = 0; axis < texts.count; axis++)
        axes[axis] = texts.items[axis];
    const char *rule = json_string_value(json_array_get(json_object_get(kernel, key->name), 0));
    if (rule && key->rules && kli_is_one_of(rule, key->rules))
        axes[0] = rule;
    return KL_OK;
}

static kl_status read_definitions(const json_t *kernel, const char *key,
                                  const kl_definition **out) {
    json_t *object = json_object_get(kernel, key);
    kl_definition *next = NEW(kl_definition, json_object_size(object) + 1);
    *out = next;
    const json_t *value;
    const char *name;
    json_object_foreach(object, name, value) {
        next->name = name;
        KLI_TRY(read_expression(value, name, &next++->value));
    }
    return KL_OK;
}

static kl_status read_space(const json_t *space, kl_spec *spec) {
    const json_t *list = json_object_get(space, "parameters");
    kl_tunable *tunables = NEW(kl_tunable, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        kli_strings values = {0};
        kli_strings priors = {0};
        KLI_TRY(read_list(entry, "values", &values));
        KLI_TRY(read_list(entry, "priors", &priors));
        tunables[i] = (kl_tunable){.values = joined(&values, ", "),
                                   .priors = priors.count ? joined(&priors, ", ") : NULL,
                                   .macro = KL_MACRO_NEVER};
        KLI_TRY(read_text(json_object_get(entry, "name"), "a parameter's name", &tunables[i].name));
        if (json_object_get(entry, "default"))
            KLI_TRY(read_expression(json_object_get(entry, "default"), "default",
                                    &tunables[i].default_value));
    }
    kli_strings restrictions = {0};
    KLI_TRY(read_list(space, "restrictions", &restrictions));
    spec->tune = tunables;
    spec->restrictions = restrictions.items;
    return KL_OK;
}

static kl_status read_key(const json_t *kernel, const kli_key *key, kl_spec *spec) {
    const json_t *given = json_object_get(kernel, key->name);
    const char **text = KLI_IN_SPEC(const char *, spec, key);
    kli_strings list = {0};
    switch (key->kind) {
    case KLI_KEY_SWITCH:
        *KLI_IN_SPEC(bool, spec, key) = json_is_true(given);
        return KL_OK;
    case KLI_KEY_TEXT:
        return read_text(given, key->name, text);
    case KLI_KEY_EXPRESSION:
        if (key->flags & KLI_KEY_EVEN_IF_ABSENT && json_is_integer(given) &&
            !json_integer_value(given))
            return KL_OK;
        return read_expression(given, key->name, text);
    case KLI_KEY_SIZE:
        return read_size(kernel, key, text);
    default:
        KLI_TRY(read_list(kernel, key->name, &list));
        *KLI_IN_SPEC(const char *const *, spec, key) = list.items;
        return KL_OK;
    }
}

static kl_status read_keys(const capture *c, const json_t *kernel, kl_spec *spec) {
    for (size_t axis = 0; axis < 3; axis++)
        spec->problem_size[axis] = FORMAT("%" PRId64, c->problem[axis]);
    KLI_EACH_KEY (key) {
        /* Beside a divisor, the grid is only there for other readers. */
        bool is_derived =
            kli_equal(key->name, "grid_size") && json_object_get(kernel, "grid_divisor");
        if (key->flags & KLI_KEY_CAPTURED && json_object_get(kernel, key->name) && !is_derived)
            KLI_TRY(read_key(kernel, key, spec));
    }
    return KL_OK;
}

static kl_status read_tables(const capture *c, kl_spec *spec) {
    kl_parameter *next = NEW(kl_parameter, c->arguments.count + 1);
    spec->parameters = next;
    const json_t *entries = json_object_get(c->json, "arguments");
    for (size_t i = 0; i < c->arguments.count; i++, next++) {
        const argument *a = &c->arguments.items[i];
        const json_t *length = json_object_get(json_object_get(c->json, "lengths"), a->name);
        *next =
            (kl_parameter){.name = a->name,
                           .type = a->bytes && a->element_type != KL_TYPE_POINTER ? KL_TYPE_BYTES
                                                                                  : KL_TYPE_POINTER,
                           .size = a->bytes ? a->size : sizeof(void *),
                           .element_size = (size_t)json_integer_value(
                               json_object_get(json_array_get(entries, i), "element_size"))};
        if (length && !a->bytes)
            KLI_TRY(read_expression(length, "lengths", &next->length));
    }
    kl_symbol *symbols = NEW(kl_symbol, c->symbols.count + 1);
    for (size_t i = 0; i < c->symbols.count; i++)
        symbols[i] = (kl_symbol){.name = c->symbols.items[i].name, .use = KL_SYMBOL_OPTIONAL};
    spec->symbols = symbols;
    spec->members = launcher_members(c);
    return KL_OK;
}

typedef LIST(kl_source) source_list;

/* `names` may be NULL. */
static kl_status read_files(const json_t *list, source_list *sources, kli_strings *names) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *content = json_object_get(json_array_get(list, i), "content");
        kl_source file;
        KLI_TRY(read_text(json_object_get(json_array_get(list, i), "file"), "file", &file.name));
        if (names)
            PUSH(*names, file.name);
        if (!content || json_is_null(content))
            continue;
        KLI_TRY(read_text(content, "content", &file.text));
        PUSH(*sources, file);
    }
    return KL_OK;
}

/* Kernel Launcher may only name the file, as its program did. */
static kl_status read_main_source(const capture *c, const json_t *kernel, kl_source *file) {
    const json_t *name = json_object_get(kernel, "source_name");
    *file = (kl_source){"kernel.cu", NULL};
    if (name)
        KLI_TRY(read_text(name, "source_name", &file->name));
    if (name || json_object_get(kernel, "source"))
        return read_text(json_object_get(kernel, "source"), "source", &file->text);
    KLI_TRY(read_text(json_object_get(kernel, "file"), "file", &file->name));
    kli_strings folders = {0};
    PUSH(folders, ".");
    PUSH(folders, folder_of(c->path));
    KLI_TRY(kli_setting_list(&heap, KLI_INCLUDE, &folders));
    EACH (folder, folders) {
        if (kli_is_file(path_in(*folder, file->name))) {
            file->name = path_in(*folder, file->name);
            return KL_OK;
        }
    }
    return BAD_FILE("the source %s is not in the working folder, beside the capture or under "
                    "KERNEL_LAUNCHER_INCLUDE",
                    file->name);
}

static kl_status read_code(const capture *c, const json_t *kernel, kl_spec *spec) {
    source_list sources = {0};
    kli_strings headers = {0};
    kli_strings options = {0};
    kli_strings template_args = {0};
    PUSH(sources, (kl_source){0});
    KLI_TRY(read_main_source(c, kernel, sources.items));
    KLI_TRY(read_files(json_object_get(kernel, "includes"), &sources, NULL));
    KLI_TRY(read_files(json_object_get(kernel, "headers"), &sources, &headers));
    const json_t *flags = json_object_get(kernel, "compile_flags");
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *flag;
        if (read_text(json_array_get(flags, i), "", &flag) != KL_OK)
            return BAD_FILE("\"compile_flags\" must be strings: they cannot depend on a tunable");
        if (*flag)
            PUSH(options, flag);
    }
    KLI_TRY(read_text(json_object_get(kernel, "name"), "the kernel's name", &spec->function));
    KLI_TRY(read_list(kernel, "template_args", &template_args));
    spec->signature = kli_string_at(kernel, "signature");
    spec->sources = sources.items;
    spec->headers = headers.items;
    spec->options = options.items;
    spec->template_args = template_args.items;
    KLI_TRY(read_definitions(kernel, "defines", &spec->defines));
    return read_definitions(kernel, "attributes", &spec->attributes);
}

kl_status make_kernel(capture *c) {
    const json_t *kernel = json_object_get(c->json, "kernel");
    kl_spec spec = {.name = c->key};
    KLI_TRY(read_space(json_object_get(c->json, "config_space"), &spec));
    KLI_TRY(read_keys(c, kernel, &spec));
    KLI_TRY(read_tables(c, &spec));
    KLI_TRY(read_code(c, kernel, &spec));
    KLI_TRY(read_wrapper(c, &spec));
    /* Our sources are complete, and must stay as they are to give the application's cache keys. */
    bool is_complete = json_object_get(kernel, "source_name");
    return is_complete ? kli_kernel_adopt(&spec, &c->kernel) : kl_kernel_create(&spec, &c->kernel);
}
