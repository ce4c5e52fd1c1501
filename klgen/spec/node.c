#include "klgen/spec/node.h"

node *new_node(node_kind kind, place at) {
    node *n = NEW(node, 1);
    *n = (node){.kind = kind, .at = at, .weight = 1};
    return n;
}

node *new_scalar(const char *text, place at) {
    node *n = new_node(NODE_SCALAR, at);
    n->text = text;
    return n;
}

size_t node_index(const node *map, const char *key) {
    for (size_t i = 0; map && map->keys.items && i < map->keys.count; i++)
        if (kli_equal(map->keys.items[i]->text, key))
            return i;
    return SIZE_MAX;
}

node *node_get(const node *map, const char *key) {
    size_t i = node_index(map, key);
    return i == SIZE_MAX || map->values.items[i]->kind == NODE_NULL ? NULL : map->values.items[i];
}

void node_put(node *map, node *key, node *value) {
    size_t i = node_index(map, key->text);
    if (i < map->keys.count) {
        map->keys.items[i] = key;
        map->values.items[i] = value;
        return;
    }
    PUSH(map->keys, key);
    PUSH(map->values, value);
}

node *node_merge(node *base, node *over) {
    if (!base || !over || base->kind != NODE_MAP || over->kind != NODE_MAP)
        return over ? over : base;
    node *merged = new_node(NODE_MAP, over->at);
    for (size_t i = 0; i < base->keys.count; i++) {
        PUSH(merged->keys, base->keys.items[i]);
        PUSH(merged->values, base->values.items[i]);
    }
    for (size_t i = 0; i < over->keys.count; i++) {
        node *key = over->keys.items[i];
        node_put(merged, key, node_merge(node_get(base, key->text), over->values.items[i]));
    }
    return merged;
}

node *with_key(node *map, const char *key, node *value) {
    node *added = new_node(NODE_MAP, map ? map->at : value->at);
    node_put(added, new_scalar(key, value->at), value);
    return node_merge(map, added);
}

node *without_key(const node *map, const char *key) {
    node *rest = new_node(NODE_MAP, map->at);
    for (size_t i = 0; i < map->keys.count; i++) {
        if (kli_equal(map->keys.items[i]->text, key))
            continue;
        PUSH(rest->keys, map->keys.items[i]);
        PUSH(rest->values, map->values.items[i]);
    }
    return rest;
}

node *without_removed(node *map) {
    if (map->kind != NODE_MAP)
        return map;
    node *left = memcpy(NEW(node, 1), map, sizeof *map);
    memset(&left->keys, 0, sizeof left->keys);
    memset(&left->values, 0, sizeof left->values);
    for (size_t i = 0; i < map->keys.count; i++) {
        node *value = map->values.items[i];
        if (value->kind == NODE_NULL && (!value->text || *value->text))
            continue;
        PUSH(left->keys, map->keys.items[i]);
        PUSH(left->values, without_removed(value));
    }
    return left;
}

const char *scalar_text(const node *n, const char *what) {
    if (n->kind == NODE_SCALAR)
        return n->text;
    if (n->kind == NODE_MAP && n->keys.count && strchr(n->keys.items[0]->text, '?'))
        FATAL(n->at, "YAML reads the ':' of 'a ? b : c' as a key's; put the expression in quotes");
    if (n->kind == NODE_NULL)
        FATAL(n->at, "%s has no value", what);
    FATAL(n->at, "%s must be a single value, not a %s", what, n->kind == NODE_MAP ? "map" : "list");
}

bool scalar_bool(const node *n, const char *what) {
    const char *text = scalar_text(n, what);
    if (!kli_is_one_of(text, "true True TRUE false False FALSE"))
        FATAL(n->at, "%s must be true or false", what);
    return (text[0] | 0x20) == 't';
}

const node *as_list(node *n, const char *what) {
    if (n && n->kind == NODE_LIST)
        return n;
    node *list = new_node(NODE_LIST, n ? n->at : (place){0});
    if (n && n->kind == NODE_MAP)
        scalar_text(n, FORMAT("an item of %s", what));
    if (n && n->kind == NODE_SCALAR)
        PUSH(list->values, n);
    return list;
}

const node *as_map(const node *n, const char *what) {
    if (!n || n->kind == NODE_NULL)
        return new_node(NODE_MAP, n ? n->at : (place){0});
    if (n->kind != NODE_MAP)
        FATAL(n->at, "%s must be a map of 'name: value'%s", what,
              n->text && strchr(n->text, ':') ? ", with a space after the ':'" : "");
    return n;
}

void check_keys(const node *map, const char *known, const char *where) {
    EACH (key, map->keys) {
        const char *text = (*key)->text;
        if (kli_is_identifier(text) && kli_is_one_of(text, known))
            continue;
        kli_strings names = {0};
        require((*key)->at, kli_split(&heap, known, " ", &names));
        kli_suggestion suggestion = {.word = text};
        EACH (name, names)
            kli_suggest(&suggestion, *name);
        FATAL((*key)->at, "unknown key '%s' in %s%s", text, where,
              suggestion.best     ? kli_suggestion_text(&suggestion)
              : strchr(text, ':') ? "; YAML needs a space after a ':'"
                                  : FORMAT("; the keys are %s", joined(&names, ", ")));
    }
}

const char *expression_of(const node *n, const char *what) {
    const char *text = scalar_text(n, what);
    if (!n->quoted && kli_is_one_of(text, "True TRUE False FALSE"))
        text = scalar_bool(n, what) ? "true" : "false";
    place at = n->at;
    at.column += n->quoted;
    bool verbatim =
        at.text && strncmp(line_start(at.text, at.line) + at.column - 1, text, strlen(text)) == 0;
    return located(text, verbatim ? at : n->at, verbatim);
}
