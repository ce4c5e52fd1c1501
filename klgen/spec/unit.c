#include "klgen/spec/unit.h"

#include "base/file.h"
#include "klgen/spec/entry.h"
#include "klgen/spec/include.h"
#include "klgen/spec/pragmas.h"
#include "klgen/toolkit.h"

bool is_spec_file(const char *path) {
    return has_extension(path, ".yaml") || has_extension(path, ".yml");
}

static void add_folders(unit *u, const node *entry) {
    node *options = new_node(NODE_MAP, (place){0});
    if (node_get(entry, "options"))
        node_put(options, new_scalar("options", options->at), node_get(entry, "options"));
    kli_code code = unit_code(u, options);
    EACH (folder, code.folders)
        if (!kli_strings_have(&u->sources.folders, *folder))
            PUSH(u->sources.folders, *folder);
}

/* Any quoted value in the spec may be what a computed #include names. */
static void add_macro_strings(unit *u, const node *n) {
    size_t length = n->text ? strlen(n->text) : 0;
    if (length > 2 && strchr("\"<", n->text[0]))
        PUSH(u->sources.macro_strings, copy_of(n->text + 1, length - 2));
    EACH (child, n->values)
        add_macro_strings(u, *child);
}

static void add_headers(unit *u, const node *entry) {
    const node *headers = as_list(node_get(entry, "headers"), "headers");
    EACH (header, headers->values) {
        const char *spelling = scalar_text(*header, "a header");
        const char *include;
        require((*header)->at, kli_sources_add_header(&u->sources, u->folder, spelling, &include));
        const char *bare = *include == '<' ? copy_of(include + 1, strlen(include) - 2) : NULL;
        if (bare && !kli_is_library_header(bare))
            FATAL((*header)->at,
                  "cannot find the header '%s' beside the spec, on the -I path or in the toolkit",
                  bare);
        *table_at(&u->header_names, spelling, strlen(spelling)) = (void *)include;
    }
}

/* Those of the entry whose values are C++ text. */
static void add_defines(const unit *u, const node *entry, kli_strings *all) {
    node *options = new_node(NODE_MAP, (place){0});
    if (node_get(entry, "options"))
        node_put(options, new_scalar("options", options->at), node_get(entry, "options"));
    kli_code code = unit_code(u, options);
    EACH (define, code.defines)
        PUSH(*all, *define);
    const node *own = as_map(node_get(entry, "defines"), "defines");
    for (size_t i = 0; i < own->keys.count; i++) {
        const node *text = node_get(own->values.items[i], "text");
        if (text && text->text)
            PUSH(*all, FORMAT("%s=%s", own->keys.items[i]->text, text->text));
    }
}

const char *source_of_spec(const char *path, const node *spec) {
    const node *source = node_get(spec, "source");
    return source ? path_in(folder_of(path), scalar_text(source, "source"))
                  : must(kli_path_with_extension(&heap, folder_of(path), stem_of(path), ".cu"));
}

unit *unit_open(const settings *s, const char *path) {
    the_toolkit();
    unit *u = NEW(unit, 1);
    *u =
        (unit){.settings = s, .path = path, .folder = folder_of(path), .sources = {.arena = &heap}};
    u->spec = is_spec_file(path) ? read_spec(path, &u->other_inputs)
                                 : new_node(NODE_MAP, (place){.file = path});
    check_keys(as_map(u->spec, "a spec"), "source defaults kernels", "the spec");
    const node *source = node_get(u->spec, "source");
    const char *source_path = is_spec_file(path) ? source_of_spec(path, u->spec) : path;
    place at = source ? source->at : is_spec_file(path) ? u->spec->at : (place){0};
    require(at, kli_sources_add(&u->sources, source_path, NULL));

    LIST(const node *) entries = {0};
    PUSH(entries, as_map(node_get(u->spec, "defaults"), "defaults"));
    check_entry_keys(entries.items[0], "defaults");
    const node *kernels = as_map(node_get(u->spec, "kernels"), "kernels");
    for (size_t i = 0; i < kernels->keys.count; i++) {
        const char *where = FORMAT("kernel '%s'", kernels->keys.items[i]->text);
        PUSH(entries, as_map(kernels->values.items[i], where));
        check_entry_keys(LAST(entries), where);
    }
    EACH (entry, entries)
        add_folders(u, *entry);
    EACH (entry, entries)
        add_headers(u, *entry);
    EACH (header, s->inherited_headers) {
        PUSH(u->inherited_headers, NULL);
        require((place){0},
                kli_sources_add_header(&u->sources, ".", *header, &LAST(u->inherited_headers)));
        /* A system header is the host's. */
        u->inherited_headers.count -= *LAST(u->inherited_headers) == '<';
    }
    add_macro_strings(u, u->spec);
    require((place){0}, kli_sources_close(&u->sources));
    kli_strings defines = {0};
    EACH (entry, entries)
        add_defines(u, *entry, &defines);
    u->outline = outline_read(&u->sources, &defines);
    u->has_pragmas = !s->intercepts && check_pragma_places(u->outline);
    return u;
}
