#include <limits.h>
#include <stdlib.h>

#include "klgen/emit/user_types.h"
#include "klgen/spec/entry.h"

enum {
    STANDARD_INCLUDES = 3 /* the first lines of the text in parse_as */
};

static const char *real_path(const char *path) {
    char real[PATH_MAX];
    return FORMAT("%s", realpath(path, real) ? real : path);
}

/* From the spec's folder or an -I folder, which are on the include path of generated code. */
static const char *include_name(const unit *u, const char *header) {
    for (size_t i = 0; i <= u->sources.folders.count; i++) {
        const char *folder =
            FORMAT("%s/", real_path(i ? u->sources.folders.items[i - 1] : u->folder));
        if (kli_starts_with(header, folder))
            return header + strlen(folder);
    }
    const char *up = "";
    const char *folder = real_path(u->folder);
    for (; strlen(folder) > 1 && !kli_starts_with(header, FORMAT("%s/", folder));
         folder = folder_of(folder))
        up = FORMAT("../%s", up);
    return FORMAT("%s%s", up, header + strlen(folder) + (strlen(folder) > 1));
}

static enum CXChildVisitResult find_definition(CXCursor cursor, CXCursor parent,
                                               CXClientData found) {
    (void)parent;
    bool is_variable =
        cursor.kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(cursor) == CX_SC_None;
    bool is_function = cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
                       clang_getCursorLinkage(cursor) == CXLinkage_External &&
                       !clang_Cursor_isFunctionInlined(cursor);
    *(bool *)found |= is_variable || is_function;
    return CXChildVisit_Continue;
}

/* Without its own headers, libclang would find no header valid, and launchers would change type. */
static void require_standard_headers(CXDiagnostic error, const char *header) {
    CXSourceLocation location = clang_getDiagnosticLocation(error);
    unsigned line;
    clang_getExpansionLocation(location, NULL, &line, NULL, NULL);
    if (clang_Location_isFromMainFile(location) && line <= STANDARD_INCLUDES)
        FATAL((place){.file = header},
              "libclang cannot tell whether this header is C: %s; install Clang's own headers "
              "(libclang-common-VERSION-dev on Debian)",
              take_string(clang_getDiagnosticSpelling(error)));
}

/* NULL unless any number of C files could include the header, more than once. */
static CXTranslationUnit parse_as(const char *language, const unit *u, const char *header) {
    kli_strings options = {0};
    require((place){0}, kli_split(&heap, language, " ", &options));
    EACH (folder, u->sources.folders)
        PUSH(options, FORMAT("-I%s", *folder));
    kli_code code = unit_code(u, NULL);
    EACH (define, code.defines)
        PUSH(options, FORMAT("-D%s", *define));
    const char *text = FORMAT("#include <stdbool.h>\n#include <stddef.h>\n#include "
                              "<stdint.h>\n#include \"%s\"\n#include \"%s\"\n",
                              header, header);
    struct CXUnsavedFile main_file = {"/klgen/header.c", text, strlen(text)};
    CXTranslationUnit parsed = clang_parseTranslationUnit(
        the_index(), main_file.Filename, options.items, (int)options.count, &main_file, 1, 0);
    bool is_unusable = !parsed;
    for (unsigned i = 0; !is_unusable && i < clang_getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parsed, i);
        is_unusable = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
        if (is_unusable)
            require_standard_headers(diagnostic, header);
        clang_disposeDiagnostic(diagnostic);
    }
    if (!is_unusable)
        is_unusable = !clang_isFileMultipleIncludeGuarded(parsed, clang_getFile(parsed, header));
    if (!is_unusable)
        clang_visitChildren(clang_getTranslationUnitCursor(parsed), find_definition, &is_unusable);
    if (parsed && is_unusable)
        clang_disposeTranslationUnit(parsed);
    return is_unusable ? NULL : parsed;
}

/* The generated header may be compiled as C++ too, by a compiler that is not nvcc. */
static CXTranslationUnit parse_for_hosts(const unit *u, const file *header) {
    if (strstr(header->source.text, "__cplusplus")) {
        CXTranslationUnit as_cxx = parse_as("-xc++ -std=gnu++17", u, header->source.identity);
        if (!as_cxx)
            return NULL;
        clang_disposeTranslationUnit(as_cxx);
    }
    return parse_as("-xc -std=gnu11 -Werror=implicit-int -Werror=implicit-function-declaration", u,
                    header->source.identity);
}

static bool has_same_layout(CXType in_c, const ctype *type) {
    EACH (field, type->fields)
        if (*field->name &&
            clang_Type_getOffsetOf(in_c, field->name) != (long long)field->bit_offset)
            return false;
    return clang_Type_getSizeOf(in_c) == (long long)type->size &&
           clang_Type_getAlignOf(in_c) == (long long)type->alignment;
}

bool find_in_c_header(const unit *u, const ctype *type, const char **name, const char **header) {
    static table parsed_headers;
    static char unusable;
    if (!type->file || type->file->index == 0 || !type->file->source.path ||
        !kli_is_identifier(type->spelling))
        return false;
    const char *path = type->file->source.identity;
    void **known = table_at(&parsed_headers, path, strlen(path));
    if (!*known)
        *known = strpbrk(path, "\"\n") ? NULL : parse_for_hosts(u, type->file);
    if (!*known || *known == &unusable) {
        *known = &unusable;
        return false;
    }
    cursors declared = children_of(clang_getTranslationUnitCursor(*known));
    *name = NULL;
    EACH (cursor, declared) {
        bool is_typedef = cursor->kind == CXCursor_TypedefDecl;
        bool is_tag = cursor->kind == CXCursor_StructDecl || cursor->kind == CXCursor_UnionDecl ||
                      cursor->kind == CXCursor_EnumDecl;
        if ((is_typedef || (is_tag && !*name)) &&
            kli_equal(take_string(clang_getCursorSpelling(*cursor)), type->spelling) &&
            has_same_layout(clang_getCanonicalType(clang_getCursorType(*cursor)), type))
            *name = is_typedef ? type->spelling : spelling_of(clang_getCursorType(*cursor));
    }
    *header = include_name(u, path);
    return *name != NULL;
}
