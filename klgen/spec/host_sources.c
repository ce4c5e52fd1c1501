#include "klgen/spec/host_sources.h"

#include "base/file.h"

/* The last name of the first argument: `dt` in `(physics::dt, ...)`. */
static kli_token written_name(kli_lexer rest) {
    kli_token name = {0};
    if (!kli_token_is(kli_lex(&rest), "("))
        return name;
    for (kli_token t; (t = kli_lex(&rest)).kind != KLI_TOKEN_END && !kli_token_is(t, ",");)
        name = t.kind == KLI_TOKEN_NAME ? t : name;
    return name;
}

/* The identities of what the file includes. Its own compiler reports what is wrong with it. */
static kli_strings headers_of(const unit *u, const char *path) {
    kli_sources sources = {.arena = &heap, .folders = u->sources.folders};
    kli_strings identities = {0};
    if (kli_sources_add(&sources, path, NULL) == KL_OK)
        kli_sources_close(&sources);
    EACH (each, sources.files)
        PUSH(identities, each->identity);
    return identities;
}

static void note_writes(unit *u, const char *path, const char *text) {
    kli_strings headers = {0};
    kli_lexer lexer = {.at = text};
    for (kli_token t; (t = kli_lex(&lexer)).kind != KLI_TOKEN_END;) {
        if (!kli_token_is(t, "cudaMemcpyToSymbol") && !kli_token_is(t, "cudaMemcpyToSymbolAsync"))
            continue;
        kli_token name = written_name(lexer);
        if (!name.length || !source_mentions(u->outline, copy_of(name.start, name.length)))
            continue;
        headers = headers.count ? headers : headers_of(u, path);
        PUSH(u->outline->outside_writes,
             (outside_write){copy_of(name.start, name.length),
                             place_at_offset(path, text, (size_t)(name.start - text)), headers});
    }
}

void read_host_sources(unit *u) {
    const char *list = u->settings->host_sources;
    char *text;
    if (!list)
        return;
    require((place){0}, kli_read_text(&heap, list, KLI_MAX_SOURCE_SIZE, &text));
    require((place){0}, kli_split(&heap, text, "\n", &u->host_sources));
    EACH (path, u->host_sources) {
        require((place){.file = list}, kli_read_text(&heap, *path, SIZE_MAX / 2, &text));
        if (strstr(text, "ToSymbol"))
            note_writes(u, *path, text);
    }
}
