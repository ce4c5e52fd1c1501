#include "addons/record/launcher.h"

static json_t *parameters(const kli_model *model, const void *const *args) {
    json_t *list = json_array();
    for (size_t i = 0; i < model->parameter_count; i++) {
        const kl_parameter *p = &model->spec.parameters[i];
        json_t *json =
            json_pack("{ss ss si ss sI ss*}", "name", p->name, "type", kli_type_name(p->type),
                      "role", (int)p->role, "element_type", kli_type_name(p->element_type),
                      "element_size", (json_int_t)p->element_size, "length", p->length);
        if (p->type_name)
            json = kli_json_set(json, "type_name", kli_json_text(p->type_name));
        if (i < model->first_argument)
            json = kli_json_set(json, "data", kli_json_bytes(args[i], p->size));
        list = kli_json_append(list, json);
    }
    return list;
}

static json_t *members(const kl_member *m) {
    json_t *list = json_array();
    for (; m->name; m++)
        list = kli_json_append(list, json_pack("{ss ss sI sI si si ss sI}", "name", m->name, "type",
                                               kli_type_name(m->type), "size", (json_int_t)m->size,
                                               "offset", (json_int_t)m->offset, "first_bit",
                                               m->first_bit, "bit_count", m->bit_count,
                                               "element_type", kli_type_name(m->element_type),
                                               "element_size", (json_int_t)m->element_size));
    return list;
}

/* `count` is SIZE_MAX for a list that ends with NULL. */
static json_t *texts(const char *const *list, size_t count) {
    json_t *json = json_array();
    for (size_t i = 0; i < count && (list[i] || count != SIZE_MAX); i++)
        json = kli_json_append(json, list[i] ? kli_json_text(list[i]) : json_null());
    return json;
}

static json_t *definitions(const kl_definition *entry) {
    json_t *json = json_object();
    for (; entry->name; entry++)
        json = kli_json_set(json, entry->name, kli_json_text(entry->value));
    return json;
}

json_t *kli_describe_launcher(const kli_model *model, const void *const *args) {
    const kl_spec *spec = &model->spec;
    json_t *defines = json_object();
    KLI_EACH (macro, model->macros)
        defines = kli_json_set(defines, macro->name, kli_json_text(macro->value->source));
    json_t *json = kli_json_set(json_object(), "parameters", parameters(model, args));
    json = kli_json_set(json, "members", members(spec->members));
    json = kli_json_set(json, "set", definitions(spec->set));
    json = kli_json_set(json, "defines", defines);
    json = kli_json_set(json, "wrapper", definitions(spec->wrapper));
    KLI_EACH_KEY (key) {
        if (key->kind == KLI_KEY_EXPRESSIONS)
            json = kli_json_set(json, key->name,
                                texts(*KLI_IN_SPEC(const char *const *, spec, key), SIZE_MAX));
        if (key->kind == KLI_KEY_SIZE || key->kind == KLI_KEY_EXPRESSION)
            json = kli_json_set(json, key->name,
                                texts(KLI_IN_SPEC(const char *const, spec, key),
                                      key->kind == KLI_KEY_SIZE ? 3 : 1));
    }
    json = kli_json_set(json, "sorted", texts(spec->sorted, SIZE_MAX));
    return kli_json_set(json, "scratch", texts(spec->scratch, SIZE_MAX));
}
