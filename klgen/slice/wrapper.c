#include "klgen/slice/wrapper.h"

static bool has_directive_in_head(const item *i) {
    EACH (d, i->file->directives)
        if ((*d)->begin > item_begin(i) && (*d)->begin < i->file->tokens.items[i->body].begin)
            return true;
    return false;
}

static void replace(const item *i, size_t at, const char *text, edits *changes) {
    const token *t = &i->file->tokens.items[at];
    PUSH(*changes, (edit){i->file, t->begin, t->end, text});
}

/* The kernel keeps its name, with an empty body, for whatever else refers to it. */
static const char *empty_twin(const item *i) {
    const token *t = i->file->tokens.items;
    kli_text text = TEXT;
    for (size_t at = i->first; at < i->body; at++)
        kli_text_format(&text, "%s%s", at > i->first && t[at - 1].end < t[at].begin ? " " : "",
                        t[at].word->text);
    return FORMAT("%s {} ", string_of(&text));
}

/* In `decltype(pack)... pack`, nvcc and NVRTC give every parameter the type of the first. */
static const char *rename_pack(const item *i, const char *name, edits *changes) {
    const char *renamed = FORMAT("__kl_pack_%s", name);
    for (size_t at = i->open + 1; at < i->close; at++)
        if (token_is(&i->file->tokens.items[at], name))
            replace(i, at, renamed, changes);
    return renamed;
}

const char *wrap_body(const item *i, const kli_strings *names, edits *changes) {
    const token *t = i->file->tokens.items;
    if (i->kind != ITEM_FUNCTION || !i->open || !i->body || i->tied.count ||
        !token_is(&t[i->last], "}") || has_directive_in_head(i))
        return "a macro or an #if makes a part of its head";
    if (token_is(&t[i->open - 2], "::") || i->is_specialization)
        return "it is a specialisation, or is defined outside its namespace";
    kli_text parameters = TEXT;
    kli_text arguments = TEXT;
    kli_strings types = {0};
    EACH (name, *names) {
        const char *bare = copy_of(*name, strcspn(*name, "."));
        if (!*bare)
            return "one of its parameters has no name";
        const char *dots = *name + strlen(bare);
        const char *outer = *dots ? rename_pack(i, bare, changes) : bare;
        PUSH(types, FORMAT("decltype(%s)%s", outer, dots));
        kli_text_format(&parameters, ", %s %s", LAST(types), bare);
        kli_text_format(&arguments, ", %s%s", outer, dots);
    }
    replace(i, i->first,
            FORMAT("%s%s", empty_twin(i),
                   token_is(&t[i->first], "__launch_bounds__") ? "__KL_OWN_BOUNDS"
                                                               : t[i->first].word->text),
            changes);
    for (size_t at = i->first + 1; at < i->open; at++)
        if (token_is(&t[at], "__launch_bounds__"))
            replace(i, at, "__KL_OWN_BOUNDS", changes);
    replace(i, i->open - 1, "__KL_BOUNDS " WRAPPER_NAME, changes);
    replace(i, i->open, names->count ? "(__KL_PARAMETERS, " : "(__KL_PARAMETERS", changes);
    if (!names->count && token_is(&t[i->open + 1], "void"))
        replace(i, i->open + 1, "", changes);
    replace(i, i->body,
            FORMAT("{ static_assert(__kl_copies<%s>::__are_plain, \"a parameter is a reference, or "
                   "is not trivially copyable\"); "
                   "__kl_run([](__KL_INDICES%s) __attribute__((always_inline)) {",
                   joined(&types, ", "), string_of(&parameters)),
            changes);
    replace(i, i->last, FORMAT("}, __KL_ARGUMENTS%s); }", string_of(&arguments)), changes);
    return NULL;
}
