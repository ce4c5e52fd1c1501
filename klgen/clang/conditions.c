#include "klgen/clang/conditions.h"

/* Both compilers define these alike, or neither does; or the difference is meant. */
static const char known_alike[] =
    "defined and or not __cplusplus __CUDACC__ __NVCC__ __CUDA_ARCH__ __CUDACC_VER_MAJOR__ "
    "__CUDACC_VER_MINOR__ CUDART_VERSION NDEBUG _WIN32 _WIN64 WIN32 _MSC_VER __APPLE__ __HIPCC__ "
    "__CUDACC_RTC__ __KLGEN_HOST__";

typedef struct macro_parse {
    const parse *p;
    table outside; /* the macros from outside the user's files: each name's file, or "" */
} macro_parse;

static enum CXChildVisitResult note_macro(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    macro_parse *m = data;
    size_t offset;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    if (cursor.kind != CXCursor_MacroDefinition || file_at(m->p, location, &offset))
        return CXChildVisit_Continue;
    CXFile handle;
    clang_getExpansionLocation(location, &handle, NULL, NULL, NULL);
    const char *name = take_string(clang_getCursorSpelling(cursor));
    *table_at(&m->outside, name, strlen(name)) = handle ? "header" : "";
    return CXChildVisit_Continue;
}

static const macro_parse *preprocess(parse_request request, view how) {
    static table all;
    request.view = how;
    request.questions = (kli_strings){0};
    const outline *o = request.reach->o;
    kli_text key = TEXT;
    kli_text_format(&key, "%p %d %s %s %s", (const void *)o, how, request.architecture,
                    joined(request.options, " "), request.program);
    if (how == VIEW_NVRTC_MACROS) {
        kli_strings implied = implied_headers(request.reach);
        kli_text_add(&key, joined(&implied, " "));
        EACH (f, o->files)
            EACH (d, (*f)->directives)
                if (included_header(*d))
                    kli_text_format(&key, "%d", fate_of_include(request.reach, *d));
    }
    macro_parse **known = (macro_parse **)table_at(&all, string_of(&key), key.length);
    if (!*known) {
        (*known = NEW(macro_parse, 1))->p = parse_source(&request);
        clang_visitChildren(clang_getTranslationUnitCursor((*known)->p->unit), note_macro, *known);
    }
    return *known;
}

static bool is_include_guard(const directive *d) {
    directive *const *all = d->file->directives.items;
    size_t at = d->index - all[0]->index;
    return at <= 1 && kli_equal(d->name, "ifndef") && at + 1 < d->file->directives.count &&
           all[at + 1]->tokens.count == 1 && d->tokens.count &&
           all[at + 1]->tokens.items->word == d->tokens.items->word;
}

/* With those that the user's macros lead to. */
static void add_tested(const tokens *tested, kli_strings *names) {
    EACH (t, *tested) {
        if (!is_name(t) || kli_strings_have(names, t->word->text))
            continue;
        PUSH(*names, t->word->text);
        EACH (definition, t->word->macros)
            add_tested(&(*definition)->tokens, names);
    }
}

static kli_strings names_in_doubt(const directive *d, const char *program) {
    kli_strings tested = {0};
    kli_strings left = {0};
    if (is_conditional(d) && !is_include_guard(d))
        add_tested(&d->tokens, &tested);
    EACH (name, tested)
        if (!kli_is_one_of(*name, known_alike) && !kli_starts_with(*name, "__cpp_") &&
            !strstr(program, FORMAT("#define %s ", *name)))
            PUSH(left, *name);
    return left;
}

static bool is_taken(const parse *p, const directive *d) {
    const char *text = d->file->source.text;
    kli_lexer lexer = {.at = text + d->end, .directive_tokens = 2};
    size_t line_end = (size_t)(kli_lex(&lexer).start - text);
    return !is_skipped_together(p, d->file, line_end, line_end + 1);
}

/* A branch counts if it is reached itself, or is the reason that a later one is not taken. */
static bool comes_out_alike(const parse *first, const parse *second, const reach *r,
                            const directive *d) {
    EACH (other, d->file->directives) {
        const directive *branch = *other;
        while (branch && branch != d)
            branch = branch->previous;
        if (branch && r->deciding[(*other)->index] &&
            is_taken(first, *other) != is_taken(second, *other))
            return false;
    }
    return true;
}

static bool may_vary(const directive *d, const kli_strings *varying) {
    for (; d; d = d->previous ? d->previous : d->guard) {
        kli_strings tested = {0};
        add_tested(&d->tokens, &tested);
        EACH (name, tested)
            if (kli_strings_have(varying, *name))
                return true;
        EACH (t, d->tokens)
            if (token_is(t, "__CUDA_ARCH__") && t + 1 < d->tokens.items + d->tokens.count &&
                kli_is_one_of(t[1].word->text, "< > = !"))
                return true;
    }
    return false;
}

/* Without the host's C++ library there is no nvcc to differ from. */
static bool has_real_headers(const macro_parse *nvcc) {
    return table_get(&nvcc->outside, "_GLIBCXX_RELEASE") && table_get(&nvcc->outside, "FP_NAN");
}

static const char *origin_under_nvcc(const macro_parse *nvcc, const char *name) {
    return kli_starts_with(name, "__clang") || kli_equal(name, "__llvm__")
               ? NULL
               : table_get(&nvcc->outside, name);
}

typedef struct comparison {
    const parse_request *request;
    const kli_strings *varying;
    const macro_parse *nvcc, *nvrtc; /* once they are needed */
} comparison;

static disagreement compare(comparison *c, const directive *d, const kli_strings *names) {
    if (!c->nvcc) {
        c->nvcc = preprocess(*c->request, VIEW_NVCC_MACROS);
        c->nvrtc = preprocess(*c->request, VIEW_NVRTC_MACROS);
    }
    const macro_parse *nvcc = c->nvcc;
    const macro_parse *nvrtc = c->nvrtc;
    if (!has_real_headers(nvcc))
        return (disagreement){0};
    bool is_alike = comes_out_alike(nvrtc->p, nvcc->p, c->request->reach, d);
    EACH (name, *names) {
        const char *origin = origin_under_nvcc(nvcc, *name);
        if (!origin != !table_get(&nvrtc->outside, *name) && (!is_alike || may_vary(d, c->varying)))
            return (disagreement){*name, place_in(d->file, d->begin), !origin || *origin};
    }
    /* Where the macros are the user's own, they may follow from a test that is not reached. */
    return (disagreement){is_alike ? NULL : names->items[0], place_in(d->file, d->begin), false};
}

disagreement disagreement_of_nvrtc(const parse_request *request, const kli_strings *varying) {
    disagreement found = {0};
    comparison c = {request, .varying = varying};
    EACH (f, request->reach->o->files) {
        EACH (d, (*f)->directives) {
            kli_strings names = request->reach->deciding[(*d)->index]
                                    ? names_in_doubt(*d, request->program)
                                    : (kli_strings){0};
            disagreement own = names.count ? compare(&c, *d, &names) : found;
            if (own.macro && (!found.macro || own.is_from_header > found.is_from_header))
                found = own;
        }
    }
    return found;
}

bool agrees_with_nvcc(const parse *p, const parse_request *request) {
    EACH (f, p->o->files) {
        EACH (d, (*f)->directives) {
            if (!request->reach->deciding[(*d)->index] ||
                !names_in_doubt(*d, request->program).count)
                continue;
            const macro_parse *nvcc = preprocess(*request, VIEW_NVCC_MACROS);
            if (has_real_headers(nvcc) && !comes_out_alike(p, nvcc->p, request->reach, *d))
                return false;
        }
    }
    return true;
}
