#include "klgen/emit/c_types.h"

#include <limits.h>

#include "klgen/emit/user_types.h"
#include "template.h"

/* One named type, as this header has it. */
typedef struct c_type {
    const char *name;
    enum {
        MIRROR,
        USERS,
        CUDAS
    } origin;
    bool is_defined;
} c_type;

bool is_reserved_in_c(const char *name) {
    return kli_is_one_of(
        name, "restrict typeof typeof_unqual _Bool _Complex _Atomic _Generic _Noreturn _Alignas "
              "_Alignof _Static_assert _Thread_local I complex imaginary noreturn linux unix errno "
              "stdin stdout stderr NULL EOF");
}

c_types c_types_for(const unit *u) {
    return (c_types){.unit = u,
                     .prefix = FORMAT("kl_%s_", as_identifier(stem_of(u->path))),
                     .forwards = TEXT,
                     .definitions = TEXT,
                     .assertions = TEXT};
}

static const char *keyword_of(const ctype *type) {
    return type->is_union ? "union" : "struct";
}

static const char *field_name(const ctype_field *field) {
    return is_reserved_in_c(field->name) ? FORMAT("%s_", field->name) : field->name;
}

const char *unique_name(c_types *types, const char *wanted) {
    const char *name = wanted;
    for (int copy = 2; table_get(&types->names, name); copy++)
        name = FORMAT("%s_%d", wanted, copy);
    *table_at(&types->names, name, strlen(name)) = types;
    return name;
}

/* CUDA's pairs of halves have copy constructors, so C++ passes them by value in another way than C.
 */
static bool is_passed_differently(const ctype *type) {
    return type->cuda_header && kli_is_one_of(type->spelling, "__half2 __nv_bfloat162");
}

static c_type *name_type(c_types *types, const ctype *type, bool by_value) {
    bool as_bits = by_value && is_passed_differently(type);
    const char *key = FORMAT("%s %d %s", type->spelling, as_bits, type_fingerprint(type));
    c_type *known = table_get(&types->by_layout, key);
    if (known)
        return known;
    known = NEW(c_type, 1);
    *table_at(&types->by_layout, key, strlen(key)) = known;
    const char *header;
    if (type->cuda_header) {
        const char *bare = kli_ends_with(type->spelling, "_st")
                               ? copy_of(type->spelling, strlen(type->spelling) - 3)
                               : type->spelling;
        *known = (c_type){FORMAT("kl_cuda_%s%s", as_identifier(bare), as_bits ? "_bits" : ""),
                          CUDAS, false};
    } else if (type->is_incomplete && kli_is_identifier(type->spelling)) {
        *known = (c_type){FORMAT("%s %s", keyword_of(type), type->spelling), USERS, true};
        kli_text_format(&types->forwards, "%s;\n", known->name);
    } else if (find_in_c_header(types->unit, type, &known->name, &header)) {
        known->origin = USERS;
        *table_at(&types->names, known->name, strlen(known->name)) = types;
        if (!kli_strings_have(&types->includes, header))
            PUSH(types->includes, header);
    } else {
        known->name = unique_name(
            types, FORMAT("%s%s", types->prefix,
                          type->is_unnamed ? "unnamed" : as_identifier(type->spelling)));
        if (type->kind != TYPE_ENUM)
            kli_text_format(&types->forwards, "typedef %s %s %s;\n", keyword_of(type), known->name,
                            known->name);
    }
    return known;
}

static const char *declare(c_types *types, ctype *type, const char *qualifiers, const char *name,
                           int indent, bool behind_pointer);

static const char *record_body(c_types *types, const ctype *record, int indent) {
    kli_text text = TEXT;
    size_t natural = 1;
    kli_text_add(&text, "{\n");
    EACH (field, record->fields) {
        bool is_anonymous = !*field->name && field->bit_width < 0;
        kli_text_format(&text, "%*s%s%s", indent + 4, "",
                        is_anonymous || !field->type->size ? "__extension__ " : "",
                        declare(types, field->type, "", field_name(field), indent + 4, false));
        if (field->bit_width >= 0)
            kli_text_format(&text, " : %d", field->bit_width);
        if (field->extra_alignment)
            kli_text_format(&text, " __attribute__((aligned(%zu)))", field->extra_alignment);
        kli_text_add(&text, ";\n");
        if (!record->is_packed && field->bit_width < 0 && field->type->alignment > natural)
            natural = field->type->alignment;
    }
    if (!record->fields.count)
        kli_text_format(&text, "%*schar unused;\n", indent + 4, "");
    kli_text_format(&text, "%*s}%s", indent, "",
                    record->is_packed ? " __attribute__((packed))" : "");
    if (record->alignment != natural)
        kli_text_format(&text, " __attribute__((aligned(%zu)))", record->alignment);
    return string_of(&text);
}

static void assert_offsets(c_types *types, const ctype *record, const c_type *named,
                           size_t base_bits) {
    EACH (field, record->fields) {
        if (field->bit_width >= 0)
            continue;
        if (*field->name)
            kli_text_format(&types->assertions, "KL_ASSERT_OFFSET(%s, %s, %zu);\n", named->name,
                            named->origin == MIRROR ? field_name(field) : field->name,
                            (base_bits + field->bit_offset) / 8);
        else
            assert_offsets(types, field->type, named, base_bits + field->bit_offset);
    }
}

static void define_enum(c_types *types, const ctype *type, const char *name) {
    kli_text *out = &types->definitions;
    kli_text_format(out, "\n/* Mirrors %s. */\ntypedef %s %s;\n",
                    type->is_unnamed ? "an enum" : type->spelling, type->target->spelling, name);
    bool fits_int = true;
    EACH (e, type->enumerators)
        fits_int = fits_int && e->value <= INT_MAX &&
                   e->value >= (type->scalar == KL_TYPE_UINT64 ? 0 : INT_MIN);
    kli_text_add(out, fits_int && type->enumerators.count ? "enum {\n" : "");
    EACH (e, type->enumerators) {
        const char *constant = unique_name(types, FORMAT("%s_%s", name, e->name));
        if (fits_int)
            kli_text_format(out, "    %s = %lld,\n", constant, e->value);
        else
            kli_text_format(out, "#define %s ((%s)0x%llxull)\n", constant, name,
                            (unsigned long long)e->value);
    }
    kli_text_add(out, fits_int && type->enumerators.count ? "};\n" : "");
}

/* CUDA's own type where its header is at hand, and the same layout under our name where not. */
static void define_cuda_type(c_types *types, const ctype *type, const char *name) {
    bool is_for_cxx = kli_starts_with(type->cuda_header, "cuda_");
    const char *body = record_body(types, type, 0);
    kli_text_add(&types->definitions,
                 FILL("cuda_type.h", {"name", name}, {"header", type->cuda_header},
                      {"condition", kli_ends_with(name, "_bits") ? "0 && "
                                    : is_for_cxx                 ? "defined(__cplusplus) && "
                                                                 : ""},
                      {"original", FORMAT("%s %s", keyword_of(type), type->spelling)},
                      {"keyword", keyword_of(type)},
                      {"definition", FORMAT("%s %s %s;\n", keyword_of(type), name, body)}));
}

static void define(c_types *types, ctype *type, c_type *named) {
    if (named->is_defined || type->kind == TYPE_OPAQUE)
        return;
    named->is_defined = true;
    if (named->origin == CUDAS) {
        define_cuda_type(types, type, named->name);
    } else if (named->origin == MIRROR && type->kind == TYPE_ENUM) {
        define_enum(types, type, named->name);
    } else if (named->origin == MIRROR) {
        const char *body = record_body(types, type, 0);
        kli_text_format(&types->definitions, "\n/* Mirrors %s. */\n%s %s %s;\n",
                        type->is_unnamed ? "an unnamed type"
                                         : replaced(type->spelling, "*/", "* /"),
                        keyword_of(type), named->name, body);
    }
    kli_text_format(&types->assertions, "KL_ASSERT_LAYOUT(%s, %zu, %zu);\n", named->name,
                    type->size, type->alignment);
    if (named->origin != CUDAS)
        assert_offsets(types, type, named, 0);
}

static const char *type_name(c_types *types, ctype *type, int indent, bool behind_pointer) {
    if (type->kind == TYPE_SCALAR)
        return type->spelling;
    if (type->kind == TYPE_ENUM && (type->cuda_header || type->is_unnamed))
        return type->target->spelling;
    if (type->kind == TYPE_VOID ||
        (type->kind == TYPE_OPAQUE && !type->file && !type->is_incomplete))
        return "void";
    if (type->kind == TYPE_RECORD && type->is_unnamed && indent && !behind_pointer)
        return FORMAT("%s %s", keyword_of(type), record_body(types, type, indent));
    c_type *named = name_type(types, type, !behind_pointer);
    /* A record that is pointed to may hold the one being written, so it waits. */
    if (behind_pointer && named->origin == MIRROR && type->kind == TYPE_RECORD &&
        !named->is_defined)
        PUSH(types->pointed_to, type);
    else
        define(types, type, named);
    return named->name;
}

static const char *declare(c_types *types, ctype *type, const char *qualifiers, const char *name,
                           int indent, bool behind_pointer) {
    if (type->kind == TYPE_ARRAY) {
        const char *inner = name[0] == '*' ? FORMAT("(%s)", name) : name;
        return declare(
            types, type->target, qualifiers,
            FORMAT("%s[%s]", inner,
                   type->count || (indent && name[0] != '*') ? FORMAT("%zu", type->count) : ""),
            indent, behind_pointer && element_of(type, NULL)->cuda_header);
    }
    if (type->kind == TYPE_POINTER) {
        ctype *target = element_of(type->target, NULL)->kind == TYPE_OPAQUE
                            ? element_of(type->target, NULL)
                            : type->target;
        return declare(types, target, type->qualifiers, FORMAT("*%s%s", qualifiers, name), indent,
                       true);
    }
    return FORMAT("%s%s%s%s", qualifiers, type_name(types, type, indent, behind_pointer),
                  *name ? " " : "", name);
}

const char *c_declaration(c_types *types, ctype *type, const char *qualifiers, const char *name) {
    return declare(types, type, qualifiers, name, 0, *qualifiers != '\0');
}

const char *mirror_name(c_types *types, ctype *type, bool by_value) {
    const char *name = type_name(types, type, 0, !by_value);
    return kli_starts_with(name, "kl_") &&
                   (!type->cuda_header || (by_value && is_passed_differently(type)))
               ? name
               : NULL;
}

const char *c_types_text(c_types *types) {
    for (size_t i = 0; i < types->pointed_to.count; i++)
        define(types, types->pointed_to.items[i],
               name_type(types, types->pointed_to.items[i], false));
    kli_text text = TEXT;
    kli_text_add(&text, types->includes.count ? "\n" : "");
    EACH (header, types->includes)
        kli_text_format(&text, "#include \"%s\"\n", *header);
    kli_text_format(&text, "%s%s%s%s%s", types->forwards.length ? "\n" : "",
                    string_of(&types->forwards), string_of(&types->definitions),
                    types->assertions.length ? "\n" : "", string_of(&types->assertions));
    return string_of(&text);
}
