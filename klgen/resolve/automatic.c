#include "klgen/resolve/automatic.h"

#include "addons/auto/code/tunables.h"
#include "klgen/slice/wrapper.h"

static const char *known_name(const node *given) {
    const char *name = scalar_text(given, "an automatic tunable");
    kli_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < KLI_AUTO_COUNT; i++) {
        if (kli_equal(name, kli_auto_names[i]))
            return name;
        kli_suggest(&suggestion, kli_auto_names[i]);
    }
    FATAL(given->at,
          "'%s' is no automatic tunable%s; 'auto' is true, false or a list of kl_bake, "
          "kl_min_blocks, kl_restrict, kl_block_x, kl_block_y, kl_block_z, kl_axes and kl_items",
          name, kli_suggestion_text(&suggestion));
}

/* A tunable of the spec's own takes the place of one with its name. */
static kli_strings allowed_names(const kernel *k) {
    node *given = node_get(k->entry, "auto");
    kli_strings names = {0};
    bool is_switch = !given || (given->text && !kli_starts_with(given->text, "kl_"));
    for (size_t i = 0; is_switch && (!given || scalar_bool(given, "auto")) && i < KLI_AUTO_COUNT;
         i++)
        if (kli_model_tunable(&k->model, kli_auto_names[i]) == SIZE_MAX)
            PUSH(names, kli_auto_names[i]);
    const node *listed = as_list(is_switch ? NULL : given, "auto");
    EACH (name, listed->values)
        PUSH(names, known_name(*name));
    return names;
}

/* libclang places a parameter that has no name at the token where the name would be. */
static const char *give_name(const item *i, CXCursor parameter, size_t index, edits *changes) {
    unsigned offset;
    clang_getFileLocation(clang_getCursorLocation(parameter), NULL, NULL, NULL, &offset);
    const token *t = token_at(i->file, offset);
    const token *close = &i->file->tokens.items[i->close];
    if (!t || t <= &i->file->tokens.items[i->open] ||
        (t != close && (t > close || !token_is(t, ","))) || kli_ends_with(t[-1].word->text, "."))
        return "";
    const char *name = FORMAT("__kl_unnamed_%zu", index);
    PUSH(*changes, (edit){i->file, t->begin, t->end, FORMAT(" %s%s", name, t->word->text)});
    return name;
}

static kli_strings parameter_names(const item *i, CXCursor function, edits *changes) {
    kli_strings names = {0};
    cursors children = children_of(function);
    EACH (child, children) {
        if (clang_getCursorKind(*child) != CXCursor_ParmDecl)
            continue;
        const char *name = take_string(clang_getCursorSpelling(*child));
        name = *name ? name : give_name(i, *child, names.count, changes);
        bool is_pack = false;
        for (const token *t = &i->file->tokens.items[i->open + 1];
             t < &i->file->tokens.items[i->close]; t++)
            is_pack |= token_is(t, name) && kli_ends_with(t[-1].word->text, ".");
        PUSH(names, is_pack ? FORMAT("%s...", name) : name);
    }
    return names;
}

static const char *find_refusal(kernel *k, const declaration *d) {
    const item *definition = NULL;
    EACH (i, k->reach->items) {
        EACH (name, (*i)->names)
            if (kli_is_one_of((*name)->text, "threadIdx blockIdx blockDim gridDim"))
                return FORMAT("the source declares a '%s' of its own", (*name)->text);
        if (!((*i)->says & SAYS_GLOBAL) || !(*i)->body || !(*i)->names.count ||
            !kli_equal((*i)->names.items[0]->text, unqualified(d->name)))
            continue;
        if (definition)
            return "it has several definitions, as specialisations or in the branches of an #if";
        definition = *i;
    }
    if (!definition || definition != d->item)
        return "a macro or an #if makes a part of its head";
    if (reach_marks(k->reach, "__grid_constant__"))
        return "it has a __grid_constant__ parameter, which must not be copied";
    if (reach_marks(k->reach, "__func__") || reach_marks(k->reach, "__FUNCTION__") ||
        reach_marks(k->reach, "__builtin_FUNCTION") || reach_marks(k->reach, "__PRETTY_FUNCTION__"))
        return "it may read its own name";
    kli_strings names = parameter_names(d->item, d->cursor, &k->wrapping);
    return wrap_body(d->item, &names, &k->wrapping);
}

void plan_wrapper(kernel *k, const declaration *d) {
    kli_strings allowed = allowed_names(k);
    k->automatic = allowed.count ? joined(&allowed, " ") : NULL;
    k->wrapper_refusal = allowed.count ? find_refusal(k, d) : NULL;
}

static const char *difference(const char *plain, const char *wrapped) {
    size_t same = 0;
    while (plain[same] && plain[same] == wrapped[same])
        same++;
    size_t plain_end = strlen(plain);
    size_t end = strlen(wrapped);
    while (plain_end > same && end > same && plain[plain_end - 1] == wrapped[end - 1])
        plain_end--, end--;
    return FORMAT("%zu %zu %.*s", same, plain_end - same, (int)(end - same), wrapped + same);
}

const kl_definition *wrapper_entries(const kernel *k, const kl_source *plain,
                                     const kl_source *wrapped) {
    LIST(kl_definition) entries = {0};
    if (!k->automatic)
        return NULL;
    if (k->wrapper_refusal) {
        PUSH(entries, (kl_definition){KLI_WRAPPER_REFUSAL, k->wrapper_refusal});
        return entries.items;
    }
    const char *function = k->model.spec.function;
    PUSH(entries, (kl_definition){KLI_WRAPPER_ALLOWS, k->automatic});
    PUSH(entries,
         (kl_definition){KLI_WRAPPER_FUNCTION,
                         FORMAT("%.*s" WRAPPER_NAME "%s", (int)(unqualified(function) - function),
                                function, function + strcspn(function, "<"))});
    for (; plain->name; plain++, wrapped++)
        if (!kli_equal(plain->text, wrapped->text))
            PUSH(entries, (kl_definition){plain->name, difference(plain->text, wrapped->text)});
    return entries.items;
}
