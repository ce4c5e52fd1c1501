#include "klgen/emit/cxx_types.h"

#include "klgen/emit/emit_tables.h"
#include "template.h"

enum {
    MOST_ASSERTIONS = 200
};

own_type *own_type_in(cxx_types *types, ctype *parameter_type) {
    ctype *type = parameter_type;
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
        type = type->target;
    const char *mirror =
        type->in_cxx ? mirror_name(types->in_c, type, type == parameter_type) : NULL;
    if (!mirror)
        return NULL;
    own_type **known = (own_type **)table_at(&types->by_mirror, mirror, strlen(mirror));
    if (!*known) {
        *(*known = NEW(own_type, 1)) =
            (own_type){type, mirror,
                       .knower = unique_name(types->in_c, FORMAT("%sown_%s", types->in_c->prefix,
                                                                 as_identifier(type->spelling)))};
        PUSH(types->all, *known);
    }
    return *known;
}

bool declare_ahead(cxx_types *types, const cxx_name *name) {
    EACH (declaration, name->declarations)
        if (name->declared && !kli_strings_have(&types->declarations, *declaration))
            PUSH(types->declarations, *declaration);
    return name->declared != NULL;
}

const char *name_test(const cxx_name *name, const char *test) {
    kli_strings tests = {0};
    EACH (printed, name->printed)
        PUSH(tests, FORMAT("%s(%s)", test, c_literal(*printed)));
    return FORMAT(tests.count > 1 ? "(%s)" : "%s", joined(&tests, " || "));
}

static const char *whether_real(ctype *type) {
    const ctype *element = element_of(type, NULL);
    return element->kind == TYPE_SCALAR &&
                   (element->scalar == KL_TYPE_FLOAT || element->scalar == KL_TYPE_DOUBLE)
               ? "true"
               : "false";
}

/* A library's types have other members than our stand-ins for them. */
static void assert_members(kli_strings *lines, const char *name, const char *path, ctype *record,
                           size_t base_bits) {
    EACH (field, record->fields) {
        size_t namesakes = 0;
        EACH (other, record->fields)
            namesakes += *field->name && kli_equal(other->name, field->name);
        if (!record->file || namesakes > 1 || !field->is_public || field->bit_width >= 0 ||
            !field->type->size || lines->count > MOST_ASSERTIONS)
            continue;
        const char *member = FORMAT("%s%s", path, field->name);
        size_t bits = base_bits + field->bit_offset;
        if (*field->name)
            PUSH(*lines, FORMAT("        KL_ASSERT_MEMBER(kl_T, %s, %s, %zu, %zu, %s);\n", name,
                                member, bits / 8, field->type->size, whether_real(field->type)));
        ctype *inner = field->type;
        for (; inner->kind == TYPE_ARRAY; inner = inner->target)
            member = FORMAT("%s[0]", member);
        if (inner->kind == TYPE_POINTER && inner->target->kind == TYPE_SCALAR &&
            inner->target->size)
            PUSH(*lines, FORMAT("        KL_ASSERT_POINTER(kl_T, %s, %s, %zu, %s);\n", name, member,
                                inner->target->size, whether_real(inner->target)));
        assert_members(lines, name, *field->name ? FORMAT("%s.", member) : path, inner, bits);
    }
}

const char *knowers_text(const cxx_types *types) {
    kli_text text = TEXT;
    EACH (each, types->all) {
        ctype *type = (ctype *)(*each)->type;
        const char *name = c_literal(type->spelling);
        kli_strings lines = {0};
        if (type->size)
            PUSH(lines, FORMAT("        KL_ASSERT_SIZE(kl_T, %s, %zu, %zu);\n", name, type->size,
                               type->alignment));
        assert_members(&lines, name, "", type, 0);
        const char *test = (*each)->is_declared
                               ? FORMAT("std::is_same<kl_T, %s>::value", type->in_cxx->declared)
                               : name_test(type->in_cxx, "kl_cxx::is_named<kl_T>");
        kli_text_add(&text, FILL("cxx_type.h", {"spelling", replaced(type->spelling, "*/", "* /")},
                                 {"name", (*each)->knower}, {"test", test},
                                 {"assertions", joined(&lines, "")}));
    }
    return string_of(&text);
}
