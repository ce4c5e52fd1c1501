/* Turns a capture's "launcher" into a kernel that takes any arguments, as the application's does.
 */
#include "addons/common/tuning_keys.h"
#include "capture/capture.h"

static size_t count_at(const json_t *object, const char *key) {
    json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 && count < INT32_MAX ? (size_t)count : 0;
}

const kl_member *launcher_members(const capture *c) {
    const json_t *list = json_object_get(json_object_get(c->json, "launcher"), "members");
    kl_member *members = NEW(kl_member, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *m = json_array_get(list, i);
        members[i] = (kl_member){kli_string_at(m, "name"),
                                 type_named(kli_string_at(m, "type")),
                                 count_at(m, "size"),
                                 count_at(m, "offset"),
                                 (unsigned char)(count_at(m, "first_bit") % 8),
                                 (unsigned char)count_at(m, "bit_count"),
                                 type_named(kli_string_at(m, "element_type")),
                                 count_at(m, "element_size")};
    }
    return members;
}

/* A null stays NULL, and another follows the last. */
static kl_status read_texts(const json_t *launcher, const char *key, const char ***texts) {
    const json_t *list = json_object_get(launcher, key);
    *texts = NEW(const char *, json_array_size(list) + 3);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_null(json_array_get(list, i)))
            KLI_TRY(read_text(json_array_get(list, i), key, &(*texts)[i]));
    return KL_OK;
}

static kl_status read_definitions(json_t *object, const kl_definition **out) {
    kl_definition *next = NEW(kl_definition, json_object_size(object) + 1);
    *out = next;
    const json_t *value;
    const char *name;
    json_object_foreach(object, name, value) {
        next->name = name;
        KLI_TRY(read_text(value, name, &next++->value));
    }
    return KL_OK;
}

static kl_status read_names(const json_t *launcher, const char *key, kli_strings *names) {
    const char **texts;
    KLI_TRY(read_texts(launcher, key, &texts));
    while (*texts)
        PUSH(*names, *texts++);
    return KL_OK;
}

kl_status read_wrapper(const capture *c, kl_spec *spec) {
    return read_definitions(json_object_get(json_object_get(c->json, "launcher"), "wrapper"),
                            &spec->wrapper);
}

static kl_status read_expressions(const json_t *launcher, kl_spec *spec) {
    KLI_EACH_KEY (key) {
        const char **texts;
        bool is_list = key->kind == KLI_KEY_EXPRESSIONS;
        if (!is_list && key->kind != KLI_KEY_SIZE && key->kind != KLI_KEY_EXPRESSION)
            continue;
        KLI_TRY(read_texts(launcher, key->name, &texts));
        memcpy(KLI_IN_SPEC(void, spec, key), is_list ? (void *)&texts : (void *)texts,
               (key->kind == KLI_KEY_SIZE ? 3 : 1) * sizeof *texts);
    }
    spec->tuning_key_expression = NULL;
    KLI_TRY(read_definitions(json_object_get(launcher, "set"), &spec->set));
    return read_definitions(json_object_get(launcher, "defines"), &spec->defines);
}

/* The last of them are the capture's arguments. A kernel that had no table has only those. */
static kl_status read_parameters(capture *c, const json_t *list, kl_spec *spec) {
    size_t count = json_array_size(list) ? json_array_size(list) : c->arguments.count;
    if (count < c->arguments.count)
        return BAD_FILE("it has fewer parameters than the capture has arguments");
    size_t first = count - c->arguments.count;
    kl_parameter *table = NEW(kl_parameter, count + 1);
    c->values = NEW(const void *, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(list, i);
        argument input = {.name = kli_string_at(entry, "name")};
        const argument *a = i < first ? &input : &c->arguments.items[i - first];
        if (i < first)
            KLI_TRY(read_scalar(json_object_get(entry, "data"), &input));
        c->values[i] = a->bytes;
        table[i] = (kl_parameter){.name = a->name,
                                  .type = !a->bytes ? KL_TYPE_POINTER
                                          : entry   ? type_named(kli_string_at(entry, "type"))
                                                    : a->element_type,
                                  .size = a->bytes ? a->size : sizeof(void *),
                                  .role = i < first ? (kl_role)(count_at(entry, "role") % 4)
                                                    : KL_ROLE_ARGUMENT,
                                  .type_name = kli_string_at(entry, "type_name"),
                                  .element_type = type_named(kli_string_at(entry, "element_type")),
                                  .element_size = count_at(entry, "element_size"),
                                  .length = kli_string_at(entry, "length")};
        if (table[i].size < kli_type_size(table[i].type))
            table[i].type = KL_TYPE_BYTES;
        if (!a->name || (i < first) != (table[i].role != KL_ROLE_ARGUMENT))
            return BAD_FILE(
                "parameter %zu has no name or the wrong role, so the capture is damaged", i + 1);
    }
    spec->parameters = table;
    return KL_OK;
}

kl_status make_launcher(capture *c) {
    const json_t *launcher = json_object_get(c->json, "launcher");
    const json_t *parameters = json_object_get(launcher, "parameters");
    kl_spec spec = c->model->spec;
    spec.members = launcher_members(c);
    KLI_TRY(read_parameters(c, parameters, &spec));
    /* Before it, a capture of ours has the names of a table, unless they are only numbers. */
    c->has_names = launcher ? json_array_size(parameters) > 0
                            : c->source_hash && c->arguments.count &&
                                  !kli_equal(c->arguments.items[0].name, "arg0");
    if (launcher) {
        KLI_TRY(read_names(launcher, "scratch", &c->scratch));
        KLI_TRY(read_names(launcher, "sorted", &c->sorted));
        KLI_TRY(read_expressions(launcher, &spec));
    } else {
        for (size_t i = 0; i < c->arguments.count; i++) {
            ((kl_parameter *)spec.parameters)[i].length = c->model->spec.parameters[i].length;
            ((kl_parameter *)spec.parameters)[i].element_size = c->arguments.items[i].element.size;
        }
    }
    c->takes_other_values = launcher != NULL;
    KLI_TRY(kli_kernel_adopt(&spec, &c->launcher));
    /* The code is the same, and may have been completed from disk. */
    *(kli_code *)kli_kernel_code(c->launcher) = *c->code;
    kli_model *model = (kli_model *)kli_kernel_model(c->launcher);
    return model->lengths ? KL_OK : kli_read_tuning_keys(&heap, model, &(kli_blame){0});
}
