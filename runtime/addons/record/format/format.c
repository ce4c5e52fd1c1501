#include "addons/record/format/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

const char *const kli_operator_names[KLI_OP_GREATER_EQUAL + 1] = {
    [KLI_OP_TUNABLE] = "parameter",
    [KLI_OP_BLOCK] = "block_size",
    [KLI_OP_DEVICE] = "device_attribute",
    [KLI_OP_AND] = "&&",
    [KLI_OP_OR] = "||",
    [KLI_OP_IF] = "?:",
    [KLI_OP_SELECT] = "select",
    [KLI_OP_NEGATE] = "-",
    [KLI_OP_NOT] = "!",
    [KLI_OP_COMPLEMENT] = "~",
    [KLI_OP_FLOOR] = "floor",
    [KLI_OP_CEIL] = "ceil",
    [KLI_OP_ROUND] = "round",
    [KLI_OP_FLOAT] = "float",
    [KLI_OP_ADD] = "+",
    [KLI_OP_SUBTRACT] = "-",
    [KLI_OP_MULTIPLY] = "*",
    [KLI_OP_DIVIDE] = "/",
    [KLI_OP_REMAINDER] = "%",
    [KLI_OP_MIN] = "min",
    [KLI_OP_MAX] = "max",
    [KLI_OP_DIV_CEIL] = "div_ceil",
    [KLI_OP_ROUND_UP] = "round_up",
    [KLI_OP_SHIFT_LEFT] = "<<",
    [KLI_OP_SHIFT_RIGHT] = ">>",
    [KLI_OP_BIT_AND] = "&",
    [KLI_OP_BIT_OR] = "|",
    [KLI_OP_BIT_XOR] = "^",
    [KLI_OP_EQUAL] = "==",
    [KLI_OP_NOT_EQUAL] = "!=",
    [KLI_OP_LESS] = "<",
    [KLI_OP_LESS_EQUAL] = "<=",
    [KLI_OP_GREATER] = ">",
    [KLI_OP_GREATER_EQUAL] = ">=",
};

bool kli_is_captured(const kl_spec *spec, const kli_key *key) {
    if (!(key->flags & KLI_KEY_CAPTURED))
        return false;
    if (key->kind == KLI_KEY_SWITCH)
        return *KLI_IN_SPEC(const bool, spec, key);
    if (key->kind >= KLI_KEY_TEXTS)
        return **KLI_IN_SPEC(const char *const *, spec, key);
    return *KLI_IN_SPEC(const char *, spec, key);
}

void kli_print_size(char text[KLI_SIZE_TEXT], const int64_t problem[3]) {
    size_t axes = problem[2] != 1 ? 3 : problem[1] != 1 ? 2 : 1;
    for (size_t axis = 0, length = 0; axis < axes; axis++)
        length += (size_t)snprintf(text + length, KLI_SIZE_TEXT - length, "%s%" PRId64,
                                   axis ? "x" : "", problem[axis]);
}

json_t *kli_json_set(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *kli_json_append(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *kli_json_set_hash(json_t *object, const char *key, uint64_t hash) {
    return hash ? kli_json_set(object, key, json_sprintf("%016" PRIx64, hash)) : object;
}

json_t *kli_json_bytes(const void *bytes, size_t size) {
    json_t *list = json_array();
    for (size_t i = 0; i < size; i++)
        list = kli_json_append(list, json_integer(((const unsigned char *)bytes)[i]));
    return list;
}

json_t *kli_json_text(const char *text) {
    json_t *string = json_string(text);
    return string ? string : kli_json_bytes(text, strlen(text));
}

json_t *kli_json_axes(const int64_t axes[3]) {
    return json_pack("[III]", (json_int_t)axes[0], (json_int_t)axes[1], (json_int_t)axes[2]);
}

json_t *kli_json_value(kli_value value) {
    if (value.kind == KLI_STRING)
        return kli_json_text(value.string);
    if (value.kind == KLI_BOOL)
        return json_boolean(value.integer);
    if (value.kind == KLI_INT)
        return json_integer(value.integer);
    char number[KLI_NUMBER_SIZE];
    kli_print_real(number, kli_as_double(value), value.kind == KLI_FLOAT);
    return json_real(kli_read_real(number, NULL));
}

json_t *kli_json_environment(const kli_device *device) {
    char date[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){time(NULL)}, &parts))
        strftime(date, sizeof date, "%FT%TZ", &parts);
    return json_pack("{ss si ss ss}", "device_name", device->name, "compute_capability",
                     (int)device->attributes[KLI_COMPUTE_CAPABILITY], "location", device->location,
                     "date", date);
}

static int add_piece(const char *bytes, size_t size, void *text) {
    kli_text_append(text, bytes, size);
    return 0;
}

const char *kli_json_dump(kli_arena *arena, const json_t *json) {
    kli_text text = {.arena = arena};
    return json_dump_callback(json, add_piece, &text, JSON_INDENT(1)) == 0 ? kli_text_string(&text)
                                                                           : NULL;
}
