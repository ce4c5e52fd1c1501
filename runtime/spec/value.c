#include "spec/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [KL_TYPE_BYTES] = {"bytes", 0},       [KL_TYPE_BOOL] = {"bool", 1},
    [KL_TYPE_INT8] = {"int8_t", 1},       [KL_TYPE_INT16] = {"int16_t", 2},
    [KL_TYPE_INT32] = {"int32_t", 4},     [KL_TYPE_INT64] = {"int64_t", 8},
    [KL_TYPE_UINT8] = {"uint8_t", 1},     [KL_TYPE_UINT16] = {"uint16_t", 2},
    [KL_TYPE_UINT32] = {"uint32_t", 4},   [KL_TYPE_UINT64] = {"uint64_t", 8},
    [KL_TYPE_FLOAT] = {"float", 4},       [KL_TYPE_DOUBLE] = {"double", 8},
    [KL_TYPE_POINTER] = {"pointer", 8},   [KL_TYPE_HALF] = {"half", 2},
    [KL_TYPE_BFLOAT16] = {"bfloat16", 2}, [KL_TYPE_HANDLE] = {"handle", 0},
};

size_t kli_type_size(kl_type type) {
    return (size_t)type < KLI_COUNT(types) ? types[type].size : 0;
}

const char *kli_type_name(kl_type type) {
    return (size_t)type < KLI_COUNT(types) ? types[type].name : "unknown type";
}

double kli_as_double(kli_value value) {
    if (kli_is_integer(value))
        return (double)value.integer;
    return value.kind == KLI_FLOAT ? (double)value.single : value.real;
}

bool kli_as_integer(kli_value value, int64_t *integer) {
    if (kli_is_integer(value)) {
        *integer = value.integer;
        return true;
    }
    if (!kli_is_number(value))
        return false;
    double real = kli_as_double(value);
    if (!(real >= -0x1p63 && real < 0x1p63))
        return false;
    *integer = (int64_t)real;
    return (double)*integer == real;
}

bool kli_value_equal(kli_value a, kli_value b) {
    if (kli_is_integer(a) && kli_is_integer(b))
        return a.integer == b.integer;
    if (kli_is_number(a) && kli_is_number(b))
        return kli_as_double(a) == kli_as_double(b);
    return a.kind == KLI_STRING && b.kind == KLI_STRING && kli_equal(a.string, b.string);
}

KLI_APART void kli_value_hash(kli_value value, kli_hash *hash) {
    hash->high += value.kind;
    if (value.kind == KLI_STRING)
        kli_hash_add_string(hash, value.string);
    else if (value.kind == KLI_ARRAY)
        kli_hash_add(hash, value.elements, value.count * kli_type_size(value.element_type));
    else
        kli_hash_add(hash, &value.integer, value.kind == KLI_FLOAT ? 4 : 8);
}

/* CUDA's hosts are all little-endian. */
bool kli_value_load(kl_type type, const void *bytes, unsigned first_bit, unsigned bit_count,
                    kli_value *value) {
    bit_count = bit_count ? bit_count : 8 * (unsigned)kli_type_size(type);
    __extension__ unsigned __int128 window = 0;
    memcpy(&window, bytes, (first_bit + bit_count + 7) / 8);
    /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a number has a size */
    uint64_t at_top = (uint64_t)(window >> first_bit) << (64 - bit_count);
    bool is_signed = type >= KL_TYPE_INT8 && type <= KL_TYPE_INT64;
    *value = kli_int(is_signed ? (int64_t)at_top >> (64 - bit_count)
                               : (int64_t)(at_top >> (64 - bit_count)));
    if (type == KL_TYPE_BOOL)
        *value = kli_bool(value->integer);
    if (type == KL_TYPE_FLOAT || type == KL_TYPE_DOUBLE)
        value->kind = type == KL_TYPE_FLOAT ? KLI_FLOAT : KLI_DOUBLE;
    return type != KL_TYPE_UINT64 || value->integer >= 0;
}

const char *kli_value_text(kli_value value, char number[KLI_NUMBER_SIZE]) {
    if (value.kind == KLI_STRING)
        return value.string;
    if (value.kind == KLI_BOOL)
        return value.integer ? "true" : "false";
    if (value.kind == KLI_INT)
        snprintf(number, KLI_NUMBER_SIZE, "%" PRId64, value.integer);
    else
        kli_print_real(number, kli_as_double(value), value.kind == KLI_FLOAT);
    return number;
}

static void print_array_code(kli_value array, kli_text *text) {
    size_t size = kli_type_size(array.element_type);
    for (size_t i = 0; i < array.count; i++) {
        kli_value element;
        kli_text_add(text, i ? ", " : "{");
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): set from a kl_type */
        if (kli_value_load(array.element_type, (const char *)array.elements + i * size, 0, 0,
                           &element))
            kli_value_print_code(element, text);
        else
            kli_text_format(text, "%" PRIu64 "ull", (uint64_t)element.integer);
    }
    kli_text_add(text, "}");
}

void kli_value_print_code(kli_value value, kli_text *text) {
    char number[KLI_NUMBER_SIZE];
    if (value.kind == KLI_STRING)
        kli_text_add(text, value.string);
    else if (value.kind == KLI_ARRAY)
        print_array_code(value, text);
    else if (value.kind == KLI_FLOAT && !isfinite(value.single))
        kli_text_format(text, "__kl_float_bits(0x%" PRIx32 "u)", (uint32_t)value.integer);
    else if (value.kind == KLI_DOUBLE && !isfinite(value.real))
        kli_text_format(text, "__kl_double_bits(0x%" PRIx64 "ull)", (uint64_t)value.integer);
    else if (value.kind == KLI_INT && value.integer == INT64_MIN)
        kli_text_add(text, "(-9223372036854775807 - 1)");
    else
        kli_text_format(text, signbit(kli_as_double(value)) ? "(%s%s)" : "%s%s",
                        kli_value_text(value, number), value.kind == KLI_FLOAT ? "f" : "");
}

void kli_value_print(kli_value value, kli_text *text) {
    char number[KLI_NUMBER_SIZE];
    if (value.kind == KLI_STRING) {
        kli_text_add(text, "'");
        for (const char *c = value.string; *c; c++) {
            if (*c == '\'' || *c == '\\')
                kli_text_add(text, "\\");
            kli_text_append(text, c, 1);
        }
        kli_text_add(text, "'");
    } else if (value.kind == KLI_ARRAY || (value.kind == KLI_INT && value.integer == INT64_MIN)) {
        kli_value_print_code(value, text);
    } else {
        kli_text_add(text, kli_value_text(
                               value.kind == KLI_FLOAT ? kli_double(value.single) : value, number));
    }
}
