#include "klgen/clang/cxx_names.h"

#include "klgen/clang/types.h"

typedef struct speller {
    const parse *parse;
    bool has_gcc_words, has_defaults, has_inline_namespaces;
    bool is_for_declarations, cannot_declare;
    kli_strings declarations;
} speller;

kli_strings template_arguments_in(const char *text) {
    kli_strings arguments = {0};
    text = replaced(text, "(anonymous namespace)::", "");
    const char *start = strchr(text, '<');
    int depth = 0;
    for (const char *at = start; at && *at && (depth || at == start); at++) {
        if (*at == '\'' && at[1] && at[2])
            at = strchr(at + 2 + (at[1] == '\\'), '\'');
        if (!at)
            break;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (((depth == 1 && *at == ',') || !depth) && at > start + 1) {
            start = kli_skip_space(start + 1);
            PUSH(arguments, copy_of(start, (size_t)(at - start)));
            start = at;
        }
    }
    return arguments;
}

static const char *spell(speller *s, CXType type);

static const char *name_of(CXCursor cursor) {
    return take_string(clang_getCursorSpelling(cursor));
}

/* From the start of one cursor to the end of another. */
static kli_strings words_of(CXCursor first, CXCursor last) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(first);
    CXToken *found;
    unsigned count;
    clang_tokenize(unit,
                   clang_getRange(clang_getRangeStart(clang_getCursorExtent(first)),
                                  clang_getCursorLocation(last)),
                   &found, &count);
    kli_strings words = {0};
    for (unsigned i = 0; i < count; i++)
        PUSH(words, take_string(clang_getTokenSpelling(unit, found[i])));
    clang_disposeTokens(unit, found, count);
    return words;
}

static cursors parameters_of(CXCursor template) {
    cursors all = children_of(template);
    cursors parameters = {0};
    EACH (child, all)
        if (child->kind >= CXCursor_TemplateTypeParameter &&
            child->kind <= CXCursor_TemplateTemplateParameter)
            PUSH(parameters, *child);
    return parameters;
}

static bool is_integer(CXType type) {
    return type.kind >= CXType_Bool && type.kind <= CXType_LongLong;
}

/* A second declaration must repeat any constraint, so only plain parameters will do. */
static const char *template_head(speller *s, CXCursor template) {
    cursors parameters = parameters_of(template);
    kli_strings kinds = {0};
    EACH (parameter, parameters) {
        kli_strings words = words_of(*parameter, *parameter);
        CXType type = clang_getCanonicalType(clang_getCursorType(*parameter));
        bool is_value = parameter->kind == CXCursor_NonTypeTemplateParameter;
        s->cannot_declare |= is_value
                                 ? !is_integer(type) && type.kind != CXType_Enum
                                 : !words.count || !kli_is_one_of(words.items[0], "class typename");
        PUSH(kinds, FORMAT("%s%s", is_value ? spell(s, type) : "class",
                           kli_strings_have(&words, "...") ? "..." : ""));
    }
    kli_strings head = words_of(template, template);
    s->cannot_declare |= kli_strings_have(&head, "requires");
    return FORMAT("template <%s> ", joined(&kinds, ", "));
}

static void declare(speller *s, CXCursor declaration, CXCursor template) {
    bool is_template = !clang_Cursor_isNull(template);
    enum CXCursorKind kind = is_template ? clang_getTemplateCursorKind(template) : declaration.kind;
    const char *text = FORMAT("%s%s %s;", is_template ? template_head(s, template) : "",
                              kind == CXCursor_ClassDecl   ? "class"
                              : kind == CXCursor_UnionDecl ? "union"
                                                           : "struct",
                              name_of(declaration));
    if (kind == CXCursor_EnumDecl) {
        text = FORMAT("enum class %s : %s;", name_of(declaration),
                      spell(s, clang_getEnumDeclIntegerType(declaration)));
        s->cannot_declare |= !clang_EnumDecl_isScoped(declaration);
    }
    /* Another source may have a class of its own with this name. */
    const file *home = file_at(s->parse, clang_getCursorLocation(declaration), &(size_t){0});
    s->cannot_declare |= home && home->index == 0 && kind != CXCursor_EnumDecl;
    bool is_library = clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
    for (CXCursor scope = clang_getCursorSemanticParent(declaration);
         !clang_isInvalid(scope.kind) && scope.kind != CXCursor_TranslationUnit;
         scope = clang_getCursorSemanticParent(scope)) {
        if (scope.kind == CXCursor_LinkageSpec || scope.kind == CXCursor_UnexposedDecl)
            continue;
        s->cannot_declare |= scope.kind != CXCursor_Namespace || is_library;
        text =
            FORMAT("%snamespace %s { %s }", clang_Cursor_isInlineNamespace(scope) ? "inline " : "",
                   clang_Cursor_isAnonymous(scope) ? "" : name_of(scope), text);
    }
    if (!kli_strings_have(&s->declarations, text))
        PUSH(s->declarations, text);
}

static const char *scope_of(speller *s, CXCursor cursor) {
    CXCursor scope = clang_getCursorSemanticParent(cursor);
    if (clang_isInvalid(scope.kind) || scope.kind == CXCursor_TranslationUnit)
        return s->is_for_declarations ? "::" : "";
    if (scope.kind >= CXCursor_StructDecl && scope.kind <= CXCursor_ClassDecl)
        return FORMAT("%s::", spell(s, clang_getCursorType(scope)));
    bool is_shown = scope.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(scope) &&
                    (!clang_Cursor_isInlineNamespace(scope) ||
                     (s->has_inline_namespaces && *name_of(scope) != '_'));
    return is_shown ? FORMAT("%s%s::", scope_of(s, scope), name_of(scope)) : scope_of(s, scope);
}

/* An enum that is only declared has no enumerators. */
static const char *as_cast(speller *s, CXType type, const char *value) {
    cursors enumerators = children_of(clang_getTypeDeclaration(type));
    value = strrchr(value, ')') && *value == '(' && !strstr(strrchr(value, ')'), "::")
                ? strrchr(value, ')') + 1
                : unqualified(value);
    EACH (each, enumerators)
        if (each->kind == CXCursor_EnumConstantDecl && kli_equal(name_of(*each), value))
            value = FORMAT("%lld", clang_getEnumConstantDeclValue(*each));
    return FORMAT("static_cast<%s>(%s)", spell(s, type), value);
}

/* Before version 16, libclang prints a value that is the default, where compilers leave it out. */
static bool is_default_value(CXCursor parameter, const char *value) {
    cursors parts = children_of(parameter);
    long long number;
    /* A conversion to a dependent type, as under enable_if, has no value. */
    while (parts.count && LAST(parts).kind == CXCursor_UnexposedExpr &&
           !integer_of(LAST(parts), &number))
        parts = children_of(LAST(parts));
    value = kli_equal(value, "true") ? "1" : kli_equal(value, "false") ? "0" : value;
    return parts.count && clang_isExpression(LAST(parts).kind) &&
           integer_of(LAST(parts), &number) && kli_equal(FORMAT("%lld", number), value);
}

static const char *arguments_of(speller *s, CXType type, CXCursor declaration, CXCursor template) {
    kli_strings written =
        template_arguments_in(take_string(clang_getCursorDisplayName(declaration)));
    cursors parameters = parameters_of(template);
    kli_strings texts = {0};
    size_t needed = 0;
    for (unsigned i = 0; parameters.count && (int)i < clang_Type_getNumTemplateArguments(type);
         i++) {
        CXCursor parameter = i < parameters.count ? parameters.items[i] : LAST(parameters);
        CXType argument = clang_Type_getTemplateArgumentAsType(type, i);
        CXType of_value = clang_getCanonicalType(clang_getCursorType(parameter));
        const char *text = i < written.count ? written.items[i] : "";
        if (i < written.count && !is_default_value(parameter, text))
            needed = i + 1;
        if (argument.kind != CXType_Invalid)
            text = spell(s, argument);
        else if (!*text && clang_Cursor_getTemplateArgumentKind(declaration, i) ==
                               CXTemplateArgumentKind_Integral)
            text = FORMAT("%lld", clang_Cursor_getTemplateArgumentValue(declaration, i));
        if (argument.kind == CXType_Invalid && of_value.kind == CXType_Enum &&
            s->is_for_declarations)
            text = as_cast(s, of_value, text);
        s->cannot_declare |= !*text;
        PUSH(texts, text);
    }
    texts.count = s->has_defaults ? texts.count : needed;
    return FORMAT("<%s>", joined(&texts, ", "));
}

static const char *spell_named(speller *s, CXCursor declaration) {
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    const char *identity = take_string(clang_getCursorUSR(declaration));
    const char *last = strrchr(identity, '@');
    /* Such as "c:@SA@Name", where only a typedef names it. */
    if (!kli_is_identifier(name_of(declaration)) ||
        (last && last > identity + 2 && last[-1] == 'A' && last[-3] == '@')) {
        s->cannot_declare = true;
        return spelling_of(type);
    }
    CXCursor template = clang_getSpecializedCursorTemplate(declaration);
    if (template.kind == CXCursor_ClassTemplatePartialSpecialization)
        template = clang_getSpecializedCursorTemplate(template);
    if (template.kind != CXCursor_ClassTemplate)
        template = clang_getNullCursor();
    if (s->is_for_declarations)
        declare(s, declaration, template);
    return FORMAT("%s%s%s", scope_of(s, declaration), name_of(declaration),
                  clang_Cursor_isNull(template) ? ""
                                                : arguments_of(s, type, declaration, template));
}

static const char *spell(speller *s, CXType type) {
    static const char *const gcc_words[][2] = {
        {"short", "short int"},         {"unsigned short", "short unsigned int"},
        {"long", "long int"},           {"unsigned long", "long unsigned int"},
        {"long long", "long long int"}, {"unsigned long long", "long long unsigned int"}};
    type = clang_getCanonicalType(type);
    const char *qualifiers = FORMAT("%s%s", clang_isConstQualifiedType(type) ? "const " : "",
                                    clang_isVolatileQualifiedType(type) ? "volatile " : "");
    if (type.kind == CXType_Pointer)
        return FORMAT("%s *%s", spell(s, clang_getPointeeType(type)), qualifiers);
    if (type.kind == CXType_Record || type.kind == CXType_Enum)
        return FORMAT("%s%s", qualifiers, spell_named(s, clang_getTypeDeclaration(type)));
    s->cannot_declare |= type.kind < CXType_FirstBuiltin || type.kind > CXType_LongDouble;
    const char *text = spelling_of(type);
    for (size_t i = 0; s->has_gcc_words && i < KLI_COUNT(gcc_words); i++)
        if (kli_equal(text, FORMAT("%s%s", qualifiers, gcc_words[i][0])))
            return FORMAT("%s%s", qualifiers, gcc_words[i][1]);
    return text;
}

const cxx_name *name_in_cxx(const parse *p, CXType type) {
    cxx_name *name = NEW(cxx_name, 1);
    speller declaring = {p, .has_defaults = true, .is_for_declarations = true};
    const char *declared = spell(&declaring, type);
    name->declared = declaring.cannot_declare ? NULL : declared;
    name->declarations = declaring.declarations;
    for (unsigned style = 0; style < 16; style++) {
        speller printing = {p, style & 1, style & 2, .has_inline_namespaces = style & 4};
        const char *text = replaced(spell(&printing, type), " ", "");
        /* Our stand-ins for the standard headers give libcu++'s types. */
        text = style & 8 ? replaced(text, "cuda::std::", "std::") : text;
        if (!kli_strings_have(&name->printed, text))
            PUSH(name->printed, text);
    }
    return name;
}
