/* klgen uses. It runs after each edit of any source, so it parses only what the text gives cause
 * to. */
#include "base/file.h"
#include "flags.h"
#include "klgen/clang/outside_uses.h"
#include "klgen/commands/commands.h"
#include "klgen/commands/depfile.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/entry.h"
#include "klgen/spec/unit.h"
#include "output.h"

/* Host code has no other way to a device variable. */
static bool has_way_to_variable(const char *text) {
    return strstr(text, "ToSymbol") || strstr(text, "FromSymbol") ||
           strstr(text, "SymbolAddress") || strstr(text, "__managed__");
}

/* Adds the source and its headers to `read`. What cannot be read is for its compiler to report. */
static bool is_suspect(const kli_strings *folders, const char *path, kli_strings *read) {
    KLI_SCRATCH(arena);
    kli_sources sources = {.arena = &arena, .folders = *folders};
    if (kli_sources_add(&sources, path, NULL) == KL_OK)
        kli_sources_close(&sources);
    bool has_way = false;
    EACH (file, sources.files) {
        has_way |= has_way_to_variable(file->text);
        if (file->path)
            must(kli_intern(&heap, read, file->identity));
    }
    return has_way;
}

static kli_strings find_suspects(const settings *s, kli_strings *read) {
    char *text;
    kli_strings paths = {0};
    kli_strings suspects = {0};
    require((place){0}, kli_read_text(&heap, s->host_sources, KLI_MAX_SOURCE_SIZE, &text));
    require((place){0}, kli_split(&heap, text, "\n", &paths));
    PUSH(*read, s->host_sources);
    kli_code code = unit_code(&(unit){.settings = s}, new_node(NODE_MAP, (place){0}));
    EACH (path, paths)
        if (!kli_strings_have(&suspects, *path) && is_suspect(&code.folders, *path, read))
            PUSH(suspects, *path);
    return suspects;
}

int uses_command(const settings *s) {
    if (!s->host_sources)
        WRONG_CALL("uses needs --host-sources");
    kli_strings read = {0};
    kli_strings suspects = find_suspects(s, &read);
    units all = {0};
    for (size_t i = 0; suspects.count && i < s->files.count; i++) {
        unit *u = unit_open(s, s->files.items[i]);
        EACH (path, suspects)
            find_outside_uses(u, *path);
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
