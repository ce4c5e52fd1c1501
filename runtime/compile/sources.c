#include "compile/sources.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/lexer.h"
#include "compile/headers.h"

const char *kli_source_label(const char *name) {
    return kli_starts_with(name, KLI_EMBEDDED) ? name + strlen(KLI_EMBEDDED) : name;
}

static const char *name_of(const kli_sources *sources, const char *identity) {
    KLI_EACH (file, sources->files)
        if (kli_equal(file->identity, identity))
            return file->name;
    return NULL;
}

static bool is_taken(const kli_sources *sources, const char *name) {
    KLI_EACH (file, sources->files)
        if (kli_equal(file->name, name))
            return true;
    return false;
}

/* Resolves . and .., and drops those that lead out. NULL if out of memory. */
static const char *normalise(kli_arena *arena, const char *path) {
    kli_strings parts = {0};
    if (!path || kli_split(arena, path, "/", &parts) != KL_OK)
        return NULL;
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (kli_equal(parts.items[i], ".."))
            kept -= kept > 0;
        else if (!kli_equal(parts.items[i], "."))
            parts.items[kept++] = parts.items[i];
    }
    kli_text text = {.arena = arena};
    for (size_t i = 0; i < kept; i++)
        kli_text_format(&text, "%s%s", i ? "/" : "", parts.items[i]);
    return kli_text_string(&text);
}

static kl_status add_file(kli_sources *sources, const char *label, kli_source_file file,
                          const char **name) {
    if (sources->files.count == KLI_MAX_SOURCE_FILES)
        return KLI_FAIL(KL_ERROR_FILE, "%s: the source includes more than the limit of %d files",
                        label, KLI_MAX_SOURCE_FILES);
    KLI_NEED(label = normalise(sources->arena, label[0] == '/' ? kli_path_name(label) : label));
    char *unique = kli_format(sources->arena, KLI_EMBEDDED "%s", label);
    for (int copy = 2; unique; copy++) {
        for (char *c = unique; (c = strpbrk(c, ">\"\\\n"));)
            *c = '_';
        if (!is_taken(sources, unique))
            break;
        unique = kli_format(sources->arena, KLI_EMBEDDED "%d/%s", copy, label);
    }
    *name = file.name = unique;
    file.original = file.text;
    KLI_NEED(unique && KLI_PUSH(sources->arena, sources->files, file));
    return KL_OK;
}

static kl_status add_text(kli_sources *sources, const char *label, const char *text,
                          const char **name) {
    char *copy = kli_strdup(sources->arena, text);
    KLI_NEED(copy && (label = kli_strdup(sources->arena, label)));
    kli_clean_text(copy);
    return add_file(sources, label, (kli_source_file){.text = copy, .identity = label}, name);
}

static kl_status add_from_disk(kli_sources *sources, const char *label, const char *path,
                               const char **name) {
    char real[PATH_MAX];
    const char *identity = kli_strdup(sources->arena, realpath(path, real) ? real : path);
    KLI_NEED(identity);
    if ((*name = name_of(sources, identity)))
        return KL_OK;
    char *text;
    KLI_TRY(kli_read_text(sources->arena, path, KLI_MAX_SOURCE_SIZE, &text));
    kli_source_file file = {.text = text, .path = path, .identity = identity};
    return add_file(sources, label, file, name);
}

/* The look_ functions leave `name` as it is if it is set, or if they find nothing. */

static kl_status look_in_folder(kli_sources *sources, const char *folder, const char *spelling,
                                const char *label, const char **name) {
    /* What klgen wrote last time must not be part of what it writes next. */
    if (*name || kli_ends_with(spelling, ".kl.h"))
        return KL_OK;
    const char *path = kli_path_join(sources->arena, folder, spelling);
    KLI_NEED(path);
    return kli_is_file(path) ? add_from_disk(sources, label, path, name) : KL_OK;
}

static kl_status look_in_memory(kli_sources *sources, const char *spelling, const char **name) {
    if (*name)
        return KL_OK;
    KLI_NEED(spelling = normalise(sources->arena, spelling));
    if ((*name = name_of(sources, spelling)))
        return KL_OK;
    for (const kl_source *file = sources->in_memory; file && file->name; file++)
        if (file->text && kli_equal(file->name, spelling))
            return add_text(sources, spelling, file->text, name);
    const char *text = sources->callback ? sources->callback(spelling, sources->user) : NULL;
    return text ? add_text(sources, spelling, text, name) : KL_OK;
}

static kl_status look_beside(kli_sources *sources, kli_source_file includer, const char *spelling,
                             const char **name) {
    const char *label = kli_path_folder(sources->arena, kli_source_label(includer.name));
    KLI_NEED(label && (label = kli_path_join(sources->arena, label, spelling)));
    if (!includer.path)
        return look_in_memory(sources, label, name);
    const char *folder = kli_path_folder(sources->arena, includer.path);
    KLI_NEED(folder);
    return look_in_folder(sources, folder, spelling, label, name);
}

static kl_status look_everywhere(kli_sources *sources, const char *spelling, const char **name) {
    if (kli_starts_with(spelling, KLI_EMBEDDED) || kli_equal(spelling, "kl_shared.h"))
        return KL_OK;
    KLI_TRY(look_in_memory(sources, spelling, name));
    if (kli_is_library_header(spelling))
        return KL_OK;
    KLI_EACH (folder, sources->folders)
        KLI_TRY(look_in_folder(sources, *folder, spelling, spelling, name));
    return KL_OK;
}

/* For #include_next: in the folders after the last that holds the includer. */
static kl_status look_further(kli_sources *sources, const char *includer, const char *spelling,
                              const char **name) {
    size_t next = 0;
    for (size_t i = 0; includer && i < sources->folders.count; i++) {
        const char *own = kli_path_join(sources->arena, sources->folders.items[i], spelling);
        next = own && kli_equal(own, includer) ? i + 1 : next;
    }
    for (; next < sources->folders.count; next++)
        KLI_TRY(look_in_folder(sources, sources->folders.items[next], spelling, spelling, name));
    return KL_OK;
}

kl_status kli_sources_add(kli_sources *sources, const char *name, const char *text) {
    const char *embedded;
    if (text)
        return add_text(sources, name, text, &embedded);
    KLI_NEED(name = kli_strdup(sources->arena, name));
    return add_from_disk(sources, kli_path_name(name), name, &embedded);
}

kl_status kli_sources_adopt(kli_sources *sources, const kl_source *files) {
    for (; files->name; files++) {
        kli_source_file file = {files->name, files->text, NULL, kli_source_label(files->name),
                                files->text};
        KLI_NEED(KLI_PUSH(sources->arena, sources->files, file));
    }
    return KL_OK;
}

kl_status kli_sources_add_header(kli_sources *sources, const char *folder, const char *header,
                                 const char **include) {
    size_t length = strlen(header);
    bool wrapped = length > 2 && (*header == '<' || *header == '"');
    const char *spelling = wrapped ? kli_strndup(sources->arena, header + 1, length - 2) : header;
    KLI_NEED(spelling);
    if (!*spelling || strpbrk(spelling, ">\n"))
        return KLI_FAIL(KL_ERROR_SPEC, "'%s' is not the name of a header", header);
    *include = kli_starts_with(spelling, KLI_EMBEDDED) ? spelling : NULL;
    if (folder && *header != '<')
        KLI_TRY(look_in_folder(sources, folder, spelling, spelling, include));
    KLI_TRY(look_everywhere(sources, spelling, include));
    if (!*include)
        KLI_NEED(*include = kli_format(sources->arena, "<%s>", spelling));
    return KL_OK;
}

static kl_status scan_file(kli_sources *sources, size_t index) {
    kli_source_file file = sources->files.items[index];
    kli_text rewritten = {.arena = sources->arena};
    const char *copied = file.text;
    kli_lexer lexer = {.at = file.text};
    kli_token token = {0};
    for (bool after_include = false;; after_include = lexer.header_follows) {
        const kli_token before = token;
        token = kli_lex(&lexer);
        if (token.kind == KLI_TOKEN_END)
            break;
        bool in_angles = kli_token_is(token, "<") && lexer.directive_tokens == 4;
        bool macro_string =
            in_angles || (token.kind == KLI_TOKEN_QUOTED && lexer.directive_tokens == 4);
        if (in_angles)
            token.length = strcspn(token.start, ">\n") + 1;
        sources->has_computed_include |= after_include && token.kind == KLI_TOKEN_NAME;
        if ((token.kind != KLI_TOKEN_HEADER && !macro_string) || token.length < 3)
            continue;
        const char *spelling = kli_strndup(sources->arena, token.start + 1, token.length - 2);
        KLI_NEED(spelling);
        if (macro_string) {
            KLI_NEED(KLI_PUSH(sources->arena, sources->macro_strings, spelling));
            continue;
        }
        const char *name = NULL;
        bool is_next = kli_token_is(before, "include_next");
        if (*token.start == '"' && !is_next)
            KLI_TRY(look_beside(sources, file, spelling, &name));
        KLI_TRY(is_next ? look_further(sources, file.path, spelling, &name)
                        : look_everywhere(sources, spelling, &name));
        kli_text_append(&rewritten, copied, (size_t)((is_next ? before : token).start - copied));
        kli_text_format(&rewritten, "%s<%s>", is_next ? "include " : "", name ? name : spelling);
        copied = token.start + token.length;
    }
    kli_text_add(&rewritten, copied);
    KLI_NEED(sources->files.items[index].text = kli_text_string(&rewritten));
    return KL_OK;
}

/* `#include MACRO` cannot be rewritten, so its file is reached through one of that spelling. */
static kl_status add_forwarder(kli_sources *sources, const char *spelling) {
    const char *name = NULL;
    if (is_taken(sources, spelling))
        return KL_OK;
    KLI_TRY(look_beside(sources, sources->files.items[0], spelling, &name));
    KLI_TRY(look_everywhere(sources, spelling, &name));
    if (!name)
        return KL_OK;
    const char *text = kli_format(sources->arena, "#include <%s>\n", name);
    KLI_NEED(text && KLI_PUSH(sources->arena, sources->files,
                              (kli_source_file){spelling, text, NULL, "", text}));
    return KL_OK;
}

kl_status kli_sources_close(kli_sources *sources) {
    size_t forwarded = 0;
    while (sources->scanned < sources->files.count) {
        KLI_TRY(scan_file(sources, sources->scanned++));
        while (sources->has_computed_include && forwarded < sources->macro_strings.count)
            KLI_TRY(add_forwarder(sources, sources->macro_strings.items[forwarded++]));
    }
    return KL_OK;
}

const kl_source *kli_sources_list(const kli_sources *sources) {
    kl_source *list = KLI_NEW(sources->arena, kl_source, sources->files.count + 1);
    for (size_t i = 0; list && i < sources->files.count; i++)
        list[i] = (kl_source){sources->files.items[i].name, sources->files.items[i].text};
    return list;
}

/* Where space or a line's end changes the meaning: - -x, #define F (x), and a directive's end. */
static bool has_meaningful_end(const kli_lexer *lexer, kli_token token) {
    if (token.kind == KLI_TOKEN_SYMBOL && strchr("+-&", *token.start))
        return *lexer->at == *token.start;
    return lexer->directive_tokens == 3 && token.kind == KLI_TOKEN_NAME && *lexer->at == '(';
}

kli_hash kli_sources_code_hash(const kl_source *files, bool is_strict) {
    kli_hash hash = {0};
    for (; files->name; files++) {
        kli_lexer lexer = {.at = files->text};
        bool in_line_directive = false;
        for (kli_token token; (token = kli_lex(&lexer)).kind != KLI_TOKEN_END;) {
            bool is_layout_line = in_line_directive;
            if (lexer.directive_tokens <= 2)
                in_line_directive = lexer.directive_tokens == 2 && kli_token_is(token, "line");
            bool is_layout = in_line_directive || token.kind == KLI_TOKEN_HASH ||
                             token.kind == KLI_TOKEN_END_OF_LINE || token.kind == KLI_TOKEN_HEADER;
            if (!is_layout)
                kli_hash_add(&hash, token.start, token.length);
            if (is_strict &&
                (token.kind == KLI_TOKEN_END_OF_LINE ? !is_layout_line
                                                     : has_meaningful_end(&lexer, token)))
                kli_hash_add_number(&hash, token.kind);
        }
    }
    return hash;
}
