#include "klgen/clang/types.h"

#include <stdlib.h>

#include "base/file.h"
#include "klgen/clang/cxx_names.h"

enum {
    DEEPEST_BASE = 8,
    MOST_MEMBER_NAMES = 300 /* what is not found among them is mirrored as bytes */
};

static const struct scalar {
    const char *spelling;
    enum CXTypeKind kind;
    kl_type type;
} scalars[] = {
    {"bool", CXType_Bool, KL_TYPE_BOOL},
    {"char", CXType_Char_S, KL_TYPE_INT8},
    {"char", CXType_Char_U, KL_TYPE_UINT8},
    {"signed char", CXType_SChar, KL_TYPE_INT8},
    {"unsigned char", CXType_UChar, KL_TYPE_UINT8},
    {"short", CXType_Short, KL_TYPE_INT16},
    {"unsigned short", CXType_UShort, KL_TYPE_UINT16},
    {"uint16_t", CXType_Char16, KL_TYPE_UINT16},
    {"int", CXType_Int, KL_TYPE_INT32},
    {"wchar_t", CXType_WChar, KL_TYPE_INT32},
    {"unsigned int", CXType_UInt, KL_TYPE_UINT32},
    {"uint32_t", CXType_Char32, KL_TYPE_UINT32},
    {"long", CXType_Long, KL_TYPE_INT64},
    {"unsigned long", CXType_ULong, KL_TYPE_UINT64},
    {"long long", CXType_LongLong, KL_TYPE_INT64},
    {"unsigned long long", CXType_ULongLong, KL_TYPE_UINT64},
    {"__int128_t", CXType_Int128, KL_TYPE_BYTES},
    {"__uint128_t", CXType_UInt128, KL_TYPE_BYTES},
    {"float", CXType_Float, KL_TYPE_FLOAT},
    {"double", CXType_Double, KL_TYPE_DOUBLE},
};

static const char standard_typedefs[] =
    "size_t ptrdiff_t intptr_t uintptr_t int8_t int16_t int32_t "
    "int64_t uint8_t uint16_t uint32_t uint64_t";
static const char handle_typedefs[] =
    "cudaTextureObject_t cudaSurfaceObject_t CUtexObject CUsurfObject";

const char *spelling_of(CXType type) {
    return replaced(take_string(clang_getTypeSpelling(type)), "(anonymous namespace)::", "");
}

static bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

static bool has_qualifier(CXType type, unsigned (*test)(CXType)) {
    for (type = clang_getCanonicalType(type); !test(type); type = clang_getArrayElementType(type))
        if (!is_array(type))
            return false;
    return true;
}

bool is_const_type(CXType type) {
    return has_qualifier(type, clang_isConstQualifiedType);
}

/* Looks through typedefs, and notes the outermost one that means something to the host. */
static CXType look_through(CXType type, const char **typedef_name) {
    for (*typedef_name = NULL;;) {
        if (type.kind == CXType_Elaborated) {
            type = clang_Type_getNamedType(type);
        } else if (type.kind == CXType_Typedef) {
            const char *name = take_string(clang_getTypedefName(type));
            if (!*typedef_name &&
                (kli_is_one_of(name, standard_typedefs) || kli_is_one_of(name, handle_typedefs)))
                *typedef_name = name;
            type = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
        } else {
            CXType canonical = clang_getCanonicalType(type);
            return canonical.kind == type.kind ? type : canonical;
        }
    }
}

static ctype *new_type(ctype_kind kind, CXType from) {
    long long size = clang_Type_getSizeOf(from);
    long long alignment = clang_Type_getAlignOf(from);
    ctype *type = NEW(ctype, 1);
    *type = (ctype){.kind = kind,
                    .spelling = spelling_of(from),
                    .size = size > 0 ? (size_t)size : 0,
                    .alignment = alignment > 0 ? (size_t)alignment : 1};
    return type;
}

ctype *pointer_to_type(ctype *target, const char *qualifiers) {
    ctype *type = NEW(ctype, 1);
    *type = (ctype){.kind = TYPE_POINTER,
                    .scalar = KL_TYPE_POINTER,
                    .size = 8,
                    .alignment = 8,
                    .target = target,
                    .qualifiers = qualifiers};
    return type;
}

static ctype *pointer_to(type_reader *reader, CXType target, CXType qualified) {
    return pointer_to_type(
        read_type(reader, target),
        FORMAT("%s%s", is_const_type(qualified) ? "const " : "",
               has_qualifier(qualified, clang_isVolatileQualifiedType) ? "volatile " : ""));
}

typedef struct field_walk {
    type_reader *reader;
    ctype *record;
    size_t base_bits;
    bool is_hidden; /* by a base that is not public */
} field_walk;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
    const field_walk *walk = data;
    CXType type = clang_getCursorType(cursor);
    const char *name = take_string(clang_getCursorSpelling(cursor));
    long long offset = clang_Cursor_getOffsetOfField(cursor);
    ctype_field field = {kli_is_identifier(name) ? name : "", read_type(walk->reader, type),
                         walk->base_bits + (size_t)offset, clang_getFieldDeclBitWidth(cursor),
                         .is_public = !walk->is_hidden &&
                                      clang_getCXXAccessSpecifier(cursor) == CX_CXXPublic};
    enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    if (kind == CXType_LValueReference || kind == CXType_RValueReference)
        walk->record->refusal = FORMAT("its member '%s' is a reference", name);
    if (offset < 0)
        walk->record->refusal = FORMAT("the place of its member '%s' is unknown", name);
    PUSH(walk->record->fields, field);
    return CXVisit_Continue;
}

/* A null cursor until a later parse has answered. */
static CXCursor ask(type_reader *reader, const char *question) {
    kli_strings *questions = &reader->request->questions;
    for (size_t i = 0; i < questions->count; i++)
        if (kli_equal(questions->items[i], question))
            return i < reader->answered ? reader->parse->answers[i] : clang_getNullCursor();
    PUSH(*questions, question);
    return clang_getNullCursor();
}

/* Those of the class and of the bases that it names, for classes from system headers. */
static void add_member_names(CXCursor declaration, int depth, kli_strings *names) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    cursors members = children_of(
        clang_getCursorDefinition(clang_Cursor_isNull(pattern) ? declaration : pattern));
    EACH (member, members) {
        const char *name = take_string(clang_getCursorSpelling(*member));
        if (member->kind == CXCursor_FieldDecl && !kli_strings_have(names, name))
            PUSH(*names, name);
        cursors named = member->kind == CXCursor_CXXBaseSpecifier && depth < DEEPEST_BASE
                            ? children_of(*member)
                            : (cursors){0};
        EACH (base, named)
            if (base->kind == CXCursor_TypeRef || base->kind == CXCursor_TemplateRef)
                add_member_names(clang_getCursorReferenced(*base), depth + 1, names);
    }
}

static bool has_hidden_base(CXCursor declaration, int depth) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    cursors members = children_of(
        clang_getCursorDefinition(clang_Cursor_isNull(pattern) ? declaration : pattern));
    EACH (member, members) {
        if (member->kind != CXCursor_CXXBaseSpecifier)
            continue;
        if (clang_getCXXAccessSpecifier(*member) != CX_CXXPublic || depth == DEEPEST_BASE)
            return true;
        cursors named = children_of(*member);
        EACH (base, named)
            if (has_hidden_base(clang_getCursorReferenced(*base), depth + 1))
                return true;
    }
    return false;
}

static kli_strings possible_member_names(const reach *r, CXCursor declaration) {
    kli_strings names = {0};
    PUSH(names, "x");
    add_member_names(declaration, 0, &names);
    EACH (i, r->items) {
        const token *t = (*i)->file->tokens.items;
        for (size_t at = (*i)->body; (*i)->kind == ITEM_TYPE && at && at < (*i)->last; at++)
            if (is_name(&t[at]) && kli_is_one_of(t[at + 1].word->text, "; , [ = {") &&
                (t[at].local || !t[at].is_resolved) && names.count < MOST_MEMBER_NAMES &&
                !kli_strings_have(&names, t[at].word->text))
                PUSH(names, t[at].word->text);
    }
    return names;
}

static bool is_true(CXCursor answer) {
    long long value;
    return integer_of(answer, &value) && value;
}

/* libclang gives neither the offsets of base classes nor the bases of a template's instance. So ask
 * where each name that might be a member is: an inherited one gives away its class and its place.
 */
static void add_inherited_fields(type_reader *reader, ctype *record, CXCursor declaration) {
    kli_strings names = possible_member_names(reader->request->reach, declaration);
    cursors bases = {0};
    PUSH(bases, declaration);
    EACH (name, names) {
        CXCursor answer =
            ask(reader, FORMAT("const long @ = (long)(char *)&((%s *)4096)->%s - 4096;",
                               record->spelling, *name));
        CXCursor field =
            clang_Cursor_isNull(answer) ? answer : referenced_below(answer, CXCursor_FieldDecl);
        CXCursor base = clang_getCursorSemanticParent(field);
        bool is_new = !clang_Cursor_isNull(field) && !clang_Cursor_isAnonymousRecordDecl(base);
        EACH (known, bases)
            is_new = is_new && !clang_equalCursors(clang_getCanonicalCursor(*known),
                                                   clang_getCanonicalCursor(base));
        CXEvalResult result = is_new ? clang_Cursor_Evaluate(answer) : NULL;
        if (!result)
            continue;
        if (clang_EvalResult_getKind(result) == CXEval_Int) {
            long long bits =
                8 * clang_EvalResult_getAsLongLong(result) - clang_Cursor_getOffsetOfField(field);
            PUSH(bases, base);
            clang_Type_visitFields(
                clang_getCursorType(base), add_field,
                &(field_walk){reader, record, (size_t)bits, has_hidden_base(declaration, 0)});
        }
        clang_EvalResult_dispose(result);
    }
}

static void read_record(type_reader *reader, ctype *record, CXType type, CXCursor declaration) {
    cursors members = children_of(declaration);
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    if (!clang_Cursor_isNull(pattern) && !clang_Cursor_isNull(clang_getCursorDefinition(pattern))) {
        cursors written = children_of(clang_getCursorDefinition(pattern));
        EACH (member, written)
            PUSH(members, *member);
    }
    bool has_bases = false;
    EACH (member, members) {
        has_bases |= member->kind == CXCursor_CXXBaseSpecifier;
        if (clang_isVirtualBase(*member) || clang_CXXMethod_isVirtual(*member))
            record->refusal = "it has virtual functions or bases";
    }
    if (has_bases &&
        is_true(ask(reader, FORMAT("const long @ = __is_polymorphic(%s);", record->spelling))))
        record->refusal = "it has virtual functions or bases";
    if (has_bases && !record->refusal && record->size > 1)
        add_inherited_fields(reader, record, declaration);
    clang_Type_visitFields(type, add_field, &(field_walk){reader, record, 0, false});
    plan_layout(record);
}

static void read_enum(type_reader *reader, ctype *type, CXCursor declaration) {
    type->target = read_type(reader, clang_getEnumDeclIntegerType(declaration));
    type->scalar = type->target->scalar;
    bool is_unsigned = type->scalar >= KL_TYPE_UINT8 || type->scalar == KL_TYPE_BOOL;
    cursors members = children_of(declaration);
    EACH (member, members) {
        if (member->kind != CXCursor_EnumConstantDecl)
            continue;
        enumerator e = {take_string(clang_getCursorSpelling(*member)),
                        is_unsigned ? (long long)clang_getEnumConstantDeclUnsignedValue(*member)
                                    : clang_getEnumConstantDeclValue(*member)};
        PUSH(type->enumerators, e);
    }
}

static void find_origin(const type_reader *reader, ctype *type, CXCursor declaration) {
    static const char *const headers[][2] = {
        {"vector_types.h", "vector_types.h"},
        {"driver_types.h", "driver_types.h"},
        {"cuda.h", "cuda.h"},
        {"cuda_fp16.hpp", "cuda_fp16.h"},
        {"cuda_fp16.h", "cuda_fp16.h"},
        {"cuda_bf16.h", "cuda_bf16.h"},
        {"cuda_fp8.h", "cuda_fp8.h"},
        {"cuda_bf16.hpp", "cuda_bf16.h"},
        {"cuda_fp8.hpp", "cuda_fp8.h"},
    };
    size_t offset;
    CXFile handle;
    CXSourceLocation location = clang_getCursorLocation(declaration);
    type->file = file_at(reader->parse, location, &offset);
    type->line = type->file ? place_in(type->file, offset).line : 0;
    clang_getExpansionLocation(location, &handle, NULL, NULL, NULL);
    const char *name = handle ? kli_path_name(take_string(clang_getFileName(handle))) : "";
    for (size_t i = 0;
         !type->file && !type->is_unnamed && !type->is_incomplete && i < KLI_COUNT(headers); i++)
        if (kli_equal(name, headers[i][0]))
            type->cuda_header = headers[i][1];
    if (type->cuda_header && kli_is_one_of(type->spelling, "__half __nv_bfloat16"))
        type->scalar = kli_equal(type->spelling, "__half") ? KL_TYPE_HALF : KL_TYPE_BFLOAT16;
}

static ctype *read_named(type_reader *reader, CXType qualified) {
    CXCursor declaration = clang_getTypeDeclaration(clang_getCanonicalType(qualified));
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    const char *spelling = spelling_of(type);
    void **slot = table_at(&reader->known, spelling, strlen(spelling));
    bool is_new = !*slot;
    *slot = is_new ? new_type(type.kind == CXType_Enum ? TYPE_ENUM : TYPE_RECORD, type) : *slot;
    ctype *made = *slot;
    if (!reader->depth && !made->in_cxx)
        made->in_cxx = name_in_cxx(reader->parse, type);
    if (!is_new)
        return made;
    made->is_unnamed = strstr(spelling, "(unnamed") || strstr(spelling, "(anonymous");
    made->is_union = declaration.kind == CXCursor_UnionDecl;
    made->is_incomplete = clang_Type_getSizeOf(type) < 0;
    find_origin(reader, made, declaration);
    if (clang_isInvalidDeclaration(declaration))
        reader->invalid = spelling;
    /* A template that is only pointed to is not instantiated until something asks for its size. */
    if (made->is_incomplete && strchr(spelling, '<'))
        ask(reader, FORMAT("const long @ = sizeof(%s);", spelling));
    if (made->is_incomplete) {
        made->kind = TYPE_OPAQUE;
        made->refusal = "it is incomplete";
    } else if (made->kind == TYPE_ENUM) {
        read_enum(reader, made, declaration);
    } else {
        reader->depth++;
        read_record(reader, made, type, declaration);
        reader->depth--;
    }
    return made;
}

ctype *read_type(type_reader *reader, CXType written) {
    const char *typedef_name;
    CXType type = look_through(written, &typedef_name);
    if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
        type.kind == CXType_RValueReference)
        return pointer_to(reader, clang_getPointeeType(type), clang_getPointeeType(type));
    if (type.kind == CXType_NullPtr) {
        static ctype nothing = {TYPE_VOID, "void", .alignment = 1};
        ctype *pointer = new_type(TYPE_POINTER, type);
        pointer->scalar = KL_TYPE_POINTER;
        pointer->target = &nothing;
        pointer->qualifiers = "";
        return pointer;
    }
    if (type.kind == CXType_Record || type.kind == CXType_Enum)
        return read_named(reader, type);
    ctype *made = new_type(TYPE_OPAQUE, clang_getCanonicalType(type));
    if (is_array(type)) {
        made->kind = TYPE_ARRAY;
        made->target = read_type(reader, clang_getArrayElementType(type));
        made->count = type.kind == CXType_ConstantArray ? (size_t)clang_getArraySize(type) : 0;
        return made;
    }
    for (size_t i = 0; i < KLI_COUNT(scalars); i++) {
        if (scalars[i].kind != type.kind)
            continue;
        bool is_handle = typedef_name && kli_is_one_of(typedef_name, handle_typedefs);
        made->kind = TYPE_SCALAR;
        made->scalar = is_handle ? KL_TYPE_HANDLE : scalars[i].type;
        made->spelling = typedef_name && !is_handle ? typedef_name : scalars[i].spelling;
        return made;
    }
    if (type.kind == CXType_Void || type.kind == CXType_FunctionProto)
        made->kind = TYPE_VOID;
    made->refusal =
        type.kind == CXType_LongDouble ? "device code has no long double" : "C has no such type";
    return made;
}

ctype *read_parameter_type(type_reader *reader, CXType written) {
    const char *typedef_name;
    CXType type = look_through(written, &typedef_name);
    if (is_array(type))
        return pointer_to(reader, clang_getArrayElementType(type), written);
    return type.kind == CXType_FunctionProto ? pointer_to(reader, type, type)
                                             : read_type(reader, written);
}
