/* Facts about a type that follow from its fields. */
#include <stdlib.h>

#include "klgen/clang/types.h"

static size_t round_up(size_t value, size_t multiple) {
    return multiple ? (value + multiple - 1) / multiple * multiple : value;
}

ctype *element_of(ctype *type, size_t *count) {
    size_t elements = 1;
    for (; type->kind == TYPE_ARRAY; type = type->target)
        elements *= type->count;
    if (count)
        *count = elements;
    return type;
}

/* Stable, since a union's members and empty fields share offsets. */
static void sort_fields(ctype *record) {
    ctype_field *fields = record->fields.items;
    for (size_t i = 1; i < record->fields.count; i++) {
        for (size_t j = i; j > 0 && fields[j].bit_offset < fields[j - 1].bit_offset; j--) {
            ctype_field moved = fields[j];
            fields[j] = fields[j - 1];
            fields[j - 1] = moved;
        }
    }
}

/* A member hides an inherited one of the same name. */
static void rename_hidden(ctype *record) {
    table taken = {0};
    for (size_t i = record->fields.count; i-- > 0;) {
        ctype_field *field = &record->fields.items[i];
        while (*field->name && table_get(&taken, field->name))
            field->name = FORMAT("base_%s", field->name);
        *table_at(&taken, field->name, strlen(field->name)) = field;
    }
}

/* Where C would put the field after `bits` bits, with no help. */
static size_t natural_place(const ctype *record, const ctype_field *field, size_t bits) {
    size_t unit = 8 * field->type->alignment;
    if (field->bit_width < 0)
        return round_up(bits, record->is_packed ? 8 : unit);
    bool straddles =
        !record->is_packed && bits % unit + (size_t)field->bit_width > 8 * field->type->size;
    return straddles || field->bit_width == 0 ? round_up(bits, unit) : bits;
}

static bool lays_out(ctype *record) {
    size_t bits = 0;
    size_t end = 0;
    EACH (field, record->fields) {
        if (!record->is_packed && *field->name && field->type->alignment > record->alignment)
            return false;
        size_t place = natural_place(record, field, bits);
        field->extra_alignment = 0;
        for (size_t alignment = 1; place < field->bit_offset && alignment <= record->alignment;
             alignment *= 2) {
            field->extra_alignment = alignment;
            place = round_up(place, 8 * alignment);
        }
        if (place != field->bit_offset)
            return false;
        size_t after =
            place + (field->bit_width < 0 ? 8 * field->type->size : (size_t)field->bit_width);
        end = after > end ? after : end;
        bits = record->is_union ? 0 : after;
    }
    return round_up(end ? end : 8, 8 * record->alignment) == 8 * record->size;
}

static void add_bytes(ctype *record, size_t begin, size_t end) {
    static ctype byte = {TYPE_SCALAR, "unsigned char", KL_TYPE_UINT8, 1, .alignment = 1};
    ctype *bytes = NEW(ctype, 1);
    *bytes = (ctype){TYPE_ARRAY, .size = end - begin, .alignment = 1, .target = &byte,
                     .count = end - begin};
    if (end > begin)
        PUSH(record->fields,
             (ctype_field){FORMAT("bytes_%zu", begin), bytes, 8 * begin, -1, 0, false});
}

/* Leaves out members that overlap, and has bytes wherever no member is known. */
static void fill_gaps(ctype *record) {
    __typeof__(record->fields) known = record->fields;
    memset(&record->fields, 0, sizeof record->fields);
    size_t end = 0;
    EACH (field, known) {
        if (field->bit_width >= 0 || field->bit_offset < 8 * end ||
            field->bit_offset / 8 + field->type->size > record->size)
            continue;
        add_bytes(record, end, field->bit_offset / 8);
        PUSH(record->fields, *field);
        end = record->is_union ? 0 : field->bit_offset / 8 + field->type->size;
    }
    add_bytes(record, end, record->size);
}

static bool lays_out_somehow(ctype *record) {
    record->is_packed = false;
    if (lays_out(record))
        return true;
    record->is_packed = true;
    return lays_out(record);
}

void plan_layout(ctype *record) {
    sort_fields(record);
    rename_hidden(record);
    EACH (field, record->fields) {
        const ctype *element = element_of(field->type, NULL);
        if (element->refusal && !record->refusal)
            record->refusal = FORMAT("its member '%s' has type '%s': %s", field->name,
                                     element->spelling, element->refusal);
    }
    if (!record->refusal && !lays_out_somehow(record)) {
        fill_gaps(record);
        if (!lays_out_somehow(record))
            record->refusal = "C cannot lay it out";
    }
    if (record->refusal)
        record->kind = TYPE_OPAQUE;
}

static void describe(const ctype *type, int pointers, kli_text *text) {
    kli_text_format(text, "%d.%d.%zu.%zu", type->kind, type->scalar, type->size, type->alignment);
    /* Records can point to themselves. */
    if (type->kind == TYPE_POINTER && pointers > 1)
        return;
    kli_text_format(text, "%s(", type->qualifiers ? type->qualifiers : "");
    if (type->target)
        describe(type->target, pointers + (type->kind == TYPE_POINTER), text);
    EACH (field, type->fields) {
        kli_text_format(text, " %s@%zu:%d=", field->name, field->bit_offset, field->bit_width);
        describe(field->type, pointers, text);
    }
    EACH (e, type->enumerators)
        kli_text_format(text, " %s=%lld", e->name, e->value);
    kli_text_add(text, ")");
}

const char *type_fingerprint(const ctype *type) {
    kli_text text = TEXT;
    describe(type, 0, &text);
    return string_of(&text);
}

static bool holds_handle(const ctype *type) {
    EACH (field, type->fields)
        if (holds_handle(field->type))
            return true;
    if (type->kind == TYPE_ARRAY)
        return holds_handle(type->target);
    return type->scalar == KL_TYPE_POINTER || type->scalar == KL_TYPE_HANDLE ||
           (type->cuda_header && kli_starts_with(type->spelling, "CUtensorMap"));
}

kl_type table_type(const ctype *type) {
    if (type->kind == TYPE_ARRAY)
        return type->target->kind == TYPE_POINTER ? KL_TYPE_HANDLE : table_type(type->target);
    return type->scalar == KL_TYPE_BYTES && holds_handle(type) ? KL_TYPE_HANDLE : type->scalar;
}

kl_type component_type(const ctype *type) {
    if (holds_handle(type))
        return KL_TYPE_HANDLE;
    if (type->kind == TYPE_ARRAY)
        return component_type(type->target);
    if (type->scalar != KL_TYPE_BYTES || type->kind != TYPE_RECORD || !type->fields.count)
        return type->scalar;
    kl_type common = component_type(type->fields.items[0].type);
    EACH (field, type->fields)
        if (field->bit_width >= 0 || component_type(field->type) != common)
            return KL_TYPE_BYTES;
    return common;
}
