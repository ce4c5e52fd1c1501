#include "klgen/spec/include.h"

#include "base/file.h"
#include "klgen/spec/entry.h"

enum {
    DEEPEST_INCLUDE = 8,
    MOST_INCLUDES = 20000
};

typedef struct includer {
    const char *folder; /* of the spec */
    kli_strings *included;
} includer;

static const char *from_folder(const char *folder, const char *path) {
    return kli_equal(folder, ".") ? path : path_in(folder, path);
}

/* Paths start from the folder of the file that has them. `folder` is that, from the spec's. */
static node *with_moved_paths(const includer *in, node *keys, const char *key, const char *folder) {
    node *moved = new_node(NODE_LIST, keys->at);
    const char *previous = "";
    const node *listed = as_list(node_get(keys, key), key);
    EACH (value, listed->values) {
        const char *text = scalar_text(*value, FORMAT("an item of %s", key));
        const char *path = from_folder(folder, text);
        if (kli_equal(key, "headers") ? !kli_is_file(path_in(in->folder, path))
                                      : !kli_equal(previous, "-I"))
            path = kli_starts_with(text, "-I") && text[2]
                       ? FORMAT("-I%s", from_folder(folder, text + 2))
                       : text;
        PUSH(moved->values, new_scalar(path, (*value)->at));
        previous = text;
    }
    return moved->values.count ? with_key(keys, key, moved) : keys;
}

/* `include` becomes a map from each file to its restrictions, so that those of 'defaults' and of an
 * entry add up. */
static node *with_includes(const includer *in, node *entry, const char *folder, int depth) {
    if (!entry || entry->kind != NODE_MAP || !node_get(entry, "include"))
        return entry;
    node *base = NULL;
    node *restrictions = new_node(NODE_MAP, entry->at);
    const node *listed = as_list(node_get(entry, "include"), "include");
    EACH (name, listed->values) {
        const char *spelling = from_folder(folder, scalar_text(*name, "an included file"));
        const char *path = path_in(in->folder, spelling);
        if (!kli_is_file(path))
            FATAL((*name)->at, "there is no file %s", path);
        if (depth == DEEPEST_INCLUDE || in->included->count == MOST_INCLUDES)
            FATAL((*name)->at, "includes are nested too deeply; does %s include itself?", path);
        PUSH(*in->included, path);
        node *keys = (node *)as_map(read_yaml(path), "an included file");
        if (node_get(keys, "defaults") || node_get(keys, "kernels") || node_get(keys, "source"))
            FATAL(keys->at, "an included file has only the keys of an entry, such as 'tune'");
        check_entry_keys(keys, path);
        keys = with_moved_paths(in, keys, "headers", folder_of(spelling));
        keys = with_moved_paths(in, keys, "options", folder_of(spelling));
        keys = with_includes(in, keys, folder_of(spelling), depth + 1);
        restrictions = with_key(node_merge(restrictions, node_get(keys, "include")), path,
                                (node *)as_list(node_get(keys, "restrictions"), "restrictions"));
        base = merge_entries(base, without_key(without_key(keys, "restrictions"), "include"));
    }
    return with_key(merge_entries(base, without_key(entry, "include")), "include", restrictions);
}

node *read_spec(const char *path, kli_strings *included) {
    node *spec = (node *)as_map(read_yaml(path), "a spec");
    includer in = {folder_of(path), included};
    node *written = (node *)as_map(node_get(spec, "defaults"), "defaults");
    node *defaults = with_includes(&in, written, ".", 0);
    if (defaults != written)
        spec->values.items[node_index(spec, "defaults")] = defaults;
    const node *kernels = as_map(node_get(spec, "kernels"), "kernels");
    for (size_t i = 0; i < kernels->keys.count; i++) {
        node **entry = &kernels->values.items[i];
        const char *where = FORMAT("kernel '%s'", kernels->keys.items[i]->text);
        node *own = (*entry)->kind == NODE_NULL ? NULL : (node *)as_map(*entry, where);
        bool declines = own && node_index(own, "include") != SIZE_MAX && !node_get(own, "include");
        *entry = merge_entries(declines ? written : defaults, with_includes(&in, own, ".", 0));
    }
    return spec;
}

node *included_restrictions(const node *entry) {
    node *all = new_node(NODE_LIST, entry->at);
    EACH (file, as_map(node_get(entry, "include"), "include")->values)
        EACH (restriction, (*file)->values)
            PUSH(all->values, *restriction);
    return all;
}
