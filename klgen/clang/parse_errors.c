#include "klgen/clang/parse_errors.h"

#include "klgen/clang/conditions.h"

bool has_error_in(const parse *p, const bool *items, const parse_error **error) {
    EACH (candidate, p->errors) {
        const item *i = candidate->file ? item_at(candidate->file, candidate->offset) : NULL;
        /* Outside any declaration it is a directive's, such as an #error. */
        bool bears = i ? items[i->index] && i->kind != ITEM_ALWAYS && i->kind != ITEM_MACRO
                       : candidate->file && !strstr(candidate->message, "file not found");
        if (i && i->kind == ITEM_MACRO)
            bears = items[i->index] && (i->says & SAYS_GLOBAL);
        if (i && i->kind == ITEM_FUNCTION && !(i->says & (SAYS_GLOBAL | SAYS_CONSTEXPR)))
            bears = false;
        if (i)
            EACH (method, i->methods)
                if (candidate->offset >= item_begin(*method) &&
                    candidate->offset < item_end(*method))
                    bears = bears && ((*method)->says & SAYS_CONSTEXPR);
        if (bears) {
            *error = candidate;
            return true;
        }
    }
    return false;
}

bool is_reliable(const parse *p, const parse_request *request) {
    return !has_error_in(p, request->reach->kept_items, &(const parse_error *){NULL}) &&
           agrees_with_nvcc(p, request);
}

static directives missing_includes(const parse *p) {
    directives missing = {0};
    const reach *nothing = reach_from((outline *)p->o, true, &(kli_strings){0});
    EACH (f, p->o->files)
        EACH (d, (*f)->directives)
            if (included_header(*d) && fate_of_include(nothing, *d) == HEADER_MISSING &&
                !is_skipped(p, *f, (*d)->begin))
                PUSH(missing, *d);
    return missing;
}

static place header_place(const directive *include) {
    return place_in(include->file, include->tokens.items[0].begin);
}

void warn_missing_headers(const parse *p) {
    directives missing = missing_includes(p);
    EACH (d, missing)
        report(header_place(*d), "warning", "cannot find '%s'%s (-I adds a folder)",
               included_header(*d),
               is_missing_host_header(p->o, *d) ? ", which is left out as the host's" : "");
}

/* A name that a reached #if tests, and that nothing in sight defines. */
static const token *undefined_test(const reach *r, const char *program, const file **where) {
    EACH (f, r->o->files) {
        EACH (d, (*f)->directives) {
            if (!r->seen_directives[(*d)->index] ||
                !kli_is_one_of((*d)->name, "if ifdef ifndef elif"))
                continue;
            EACH (t, (*d)->tokens) {
                *where = *f;
                if (is_name(t) && !t->word->macros.count && t->word->text[0] != '_' &&
                    !kli_is_one_of(t->word->text,
                                   "defined and or not WIN32 WIN64 CUDART_VERSION CUDA_VERSION") &&
                    !strstr(program, FORMAT("#define %s ", t->word->text)))
                    return t;
            }
        }
    }
    return NULL;
}

void refuse_unreliable_parse(const parse *p, const reach *r, const char *program,
                             const char *kernel_name) {
    directives missing = missing_includes(p);
    const parse_error *error;
    const file *where;
    const token *test;
    if (has_error_in(p, r->kept_items, &error))
        report(place_in(error->file, error->offset), "error",
               "%s; the signature of '%s' depends on this", error->message, kernel_name);
    else if (missing.count && (test = undefined_test(r, program, &where)))
        report(place_in(where, test->begin), "error",
               "the signature of '%s' depends on '%s', which a missing header may define",
               kernel_name, test->word->text);
    else
        return;
    EACH (d, missing)
        report(header_place(*d), "note", "cannot find '%s' (-I adds a folder)",
               included_header(*d));
    fail();
}
