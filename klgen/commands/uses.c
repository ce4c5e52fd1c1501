/* klgen uses. It runs after each edit of any source, so it parses only what the text gives cause
 * to. */
#include "base/file.h"
#include "flags.h"
#include "klgen/build_flags.h"
#include "klgen/clang/outside_uses.h"
#include "klgen/commands/commands.h"
#include "klgen/commands/depfile.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/entry.h"
#include "klgen/spec/unit.h"
#include "output.h"

typedef LIST(host_source) host_sources;

/* Host code has no other way to a device variable. */
static bool has_way_to_variable(const char *text) {
    return strstr(text, "ToSymbol") || strstr(text, "FromSymbol") ||
           strstr(text, "SymbolAddress") || strstr(text, "__managed__");
}

/* Adds the source and its headers to `read`. What cannot be read is for its compiler to report. */
static bool is_suspect(const host_source *source, kli_strings *read) {
    KLI_SCRATCH(arena);
    kli_code code =
        unit_code(&(unit){.settings = source->settings}, new_node(NODE_MAP, (place){0}));
    kli_sources sources = {.arena = &arena, .folders = code.folders};
    if (kli_sources_add(&sources, source->path, NULL) == KL_OK)
        kli_sources_close(&sources);
    bool has_way = false;
    EACH (file, sources.files) {
        has_way |= has_way_to_variable(file->text);
        if (file->path)
            must(kli_intern(&heap, read, file->identity));
    }
    return has_way;
}

/* Files of flags may follow the path. They replace the command line's flags. */
static host_source source_in(const settings *s, kli_strings words, kli_strings *read) {
    host_source source = {words.items[0], NEW(settings, 1)};
    *source.settings = words.count > 1 ? (settings){.architectures = s->architectures} : *s;
    source.settings->intercepts = true;
    for (size_t i = 1; i < words.count; i++) {
        read_build_flags(words.items[i], source.settings);
        must(kli_intern(&heap, read, words.items[i]));
    }
    return source;
}

static host_sources find_suspects(const settings *s, kli_strings *read) {
    char *text;
    kli_strings lines = {0};
    kli_strings seen = {0};
    host_sources suspects = {0};
    require((place){0}, kli_read_text(&heap, s->host_sources, KLI_MAX_SOURCE_SIZE, &text));
    require((place){0}, kli_split(&heap, text, "\n", &lines));
    PUSH(*read, s->host_sources);
    EACH (line, lines) {
        kli_strings words = {0};
        require((place){0}, kli_split(&heap, *line, "\t", &words));
        if (!words.count || kli_strings_have(&seen, words.items[0]))
            continue;
        PUSH(seen, words.items[0]);
        host_source source = source_in(s, words, read);
        if (is_suspect(&source, read))
            PUSH(suspects, source);
    }
    return suspects;
}

int uses_command(const settings *s) {
    if (!s->host_sources)
        WRONG_CALL("uses needs --host-sources");
    kli_strings read = {0};
    host_sources suspects = find_suspects(s, &read);
    units all = {0};
    for (size_t i = 0; suspects.count && i < s->files.count; i++) {
        unit *u = unit_open(s, s->files.items[i]);
        EACH (source, suspects)
            find_outside_uses(u, source);
        /* Only then is it known whether a kernel reaches the variable. */
        if (u->outline->outside_uses.count)
            unit_resolve(u, NULL);
        PUSH(all, u);
    }
    if (!s->depfile)
        return 0;
    kli_strings outputs = {0};
    PUSH(outputs, s->depfile);
    require((place){0}, write_output(s->depfile, dependencies(&all, &read, &outputs)));
    return 0;
}
