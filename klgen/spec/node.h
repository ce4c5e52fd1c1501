/* A spec as a tree. YAML files and #pragma kernel lines both become one. */
#ifndef KLGEN_NODE_H
#define KLGEN_NODE_H

#include "diagnostics.h"

typedef enum node_kind {
    NODE_NULL,
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP
} node_kind;

typedef struct node {
    node_kind kind;
    place at;
    const char *text;
    bool quoted;
    bool is_expression;               /* from a pragma: a string in it carries its own quotes */
    LIST(struct node *) keys, values; /* a list has no keys */
    size_t weight;                    /* how many nodes, with aliases written out */
} node;

node *new_node(node_kind kind, place at);
node *new_scalar(const char *text, place at);

/* NULL if the map is NULL, or the key absent or null. */
node *node_get(const node *map, const char *key);
size_t node_index(const node *map, const char *key); /* SIZE_MAX if absent */

/* Adds the key, or replaces its value. */
void node_put(node *map, node *key, node *value);

/* `over` wins, and maps merge. Either may be NULL; neither is changed. */
node *node_merge(node *base, node *over);

/* Copies of the map. In the first it may be NULL, and a map that is put in merges with the one that
 * it has. */
node *with_key(node *map, const char *key, node *value);
node *without_key(const node *map, const char *key);

/* Without the keys whose value is '~', at any depth. One with no value at all stays. */
node *without_removed(node *map);

/* Each of these ends the program with a message about `what` if the node has another form. */
const char *scalar_text(const node *n, const char *what);
bool scalar_bool(const node *n, const char *what);
const node *as_list(node *n, const char *what);      /* a lone scalar is a list of one */
const node *as_map(const node *n, const char *what); /* NULL is an empty map, as for lists */

/* A scalar as an expression, whose place is remembered for messages. */
const char *expression_of(const node *n, const char *what);

/* Refuses keys other than the space-separated `known`. */
void check_keys(const node *map, const char *known, const char *where);

/* Reads a YAML file; an empty one gives an empty map. */
node *read_yaml(const char *path);

#endif
