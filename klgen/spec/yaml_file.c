/* YAML to a tree, with anchors and merge keys. */
#include <yaml.h>

#include "base/file.h"
#include "klgen/spec/node.h"

enum {
    MAX_SPEC_SIZE = 4 << 20,
    MAX_NESTING = 32,
    MAX_NODES = 500000,
    MAX_KEYS = 10000
};

typedef struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *path, *text;
    table anchors;
    const char *cursor; /* where the last mark was; marks count characters, not bytes */
    size_t cursor_index, cursor_line;
    const char *cursor_line_start;
} reader;

static place place_of_mark(reader *r, yaml_mark_t mark) {
    if (!r->cursor || mark.index < r->cursor_index) {
        r->cursor = r->cursor_line_start = r->text;
        r->cursor_index = 0;
        r->cursor_line = 1;
    }
    for (; r->cursor_index < mark.index && *r->cursor; r->cursor_index++) {
        if (*r->cursor++ == '\n') {
            r->cursor_line++;
            r->cursor_line_start = r->cursor;
        }
        while (((unsigned char)*r->cursor & 0xC0) == 0x80)
            r->cursor++;
    }
    return (place){r->path, r->text, r->cursor_line,
                   (size_t)(r->cursor - r->cursor_line_start) + 1};
}

static const char *hint_for(const yaml_parser_t *parser, const char *line, size_t column) {
    const char *question = strchr(line, '?');
    const char *context = parser->context ? parser->context : "";
    size_t opened = parser->context_mark.line;
    if (memchr(line, '\t', strspn(line, " \t")))
        return "; YAML is indented with spaces, not tabs";
    if (question && strchr(question, ':'))
        return "; put an expression with '? :' in quotes";
    if (strstr(line, ": !") || strstr(line, "- !") || strstr(line, "[!"))
        return "; put an expression that starts with '!' in quotes, or write 'not'";
    if (strstr(context, "simple key"))
        return "; write 'key: value', with a space after the ':'";
    bool is_at_key = column - 1 == strspn(line, " ") || column - 1 == strcspn(line, ":");
    if (strstr(context, "flow") && opened < parser->problem_mark.line && (is_at_key || !*line))
        return FORMAT("; is the bracket on line %zu closed?", opened + 1);
    if (strstr(context, "flow") && strpbrk(line, "[{"))
        return "; inside [] or {}, put a value that has brackets or commas in quotes";
    return is_at_key && (strstr(context, "block") || strstr(parser->problem, "mapping values"))
               ? "; indent this line like the others of its map or list"
               : "";
}

static _Noreturn void explain_syntax_error(reader *r) {
    const char *problem = r->parser.problem, *context = r->parser.context;
    if (!problem)
        out_of_memory();
    if (r->parser.error == YAML_READER_ERROR)
        FATAL(place_at_offset(r->path, r->text, r->parser.problem_offset),
              "%s; a spec must be UTF-8 text", problem);
    /* libyaml misses a key's colon only on the next line. */
    bool lacks_colon = context && strstr(context, "simple key");
    place at = place_of_mark(r, lacks_colon ? r->parser.context_mark : r->parser.problem_mark);
    const char *line = copy_of(r->cursor_line_start, strcspn(r->cursor_line_start, "\n"));
    FATAL(at, "%s%s%s%s", problem, context ? " " : "", context ? context : "",
          hint_for(&r->parser, line, at.column));
}

static yaml_event_type_t advance(reader *r) {
    yaml_event_delete(&r->event);
    if (!yaml_parser_parse(&r->parser, &r->event))
        explain_syntax_error(r);
    return r->event.type;
}

static node *read_node(reader *r, int depth);

static void add_weight(node *parent, const node *child) {
    parent->weight += child->weight;
    if (parent->weight > MAX_NODES)
        FATAL(parent->at, "with its aliases written out, the spec passes the limit of %d values",
              MAX_NODES);
}

/* Keys that the map has itself win, and then the earlier of the merged maps. */
static void merge_into(node *map, node *from) {
    const node *list = from->kind == NODE_LIST ? from : NULL;
    for (size_t m = 0; m < (list ? list->values.count : 1); m++) {
        const node *other = as_map(list ? list->values.items[m] : from, "the value of '<<'");
        for (size_t i = 0; i < other->keys.count; i++)
            if (node_index(map, other->keys.items[i]->text) == SIZE_MAX)
                node_put(map, other->keys.items[i], other->values.items[i]);
    }
}

static void read_map(reader *r, node *map, int depth) {
    LIST(node *) merges = {0};
    table seen = {0};
    while (advance(r) != YAML_MAPPING_END_EVENT) {
        node *key = read_node(r, depth);
        const char *text = scalar_text(key, "a key");
        advance(r);
        node *value = read_node(r, depth);
        add_weight(map, value);
        if (kli_equal(text, "<<") && !key->quoted) {
            PUSH(merges, value);
            continue;
        }
        void **first = table_at(&seen, text, strlen(text));
        if (*first) {
            report(key->at, "error", "the key '%s' is given twice", text);
            report(((node *)*first)->at, "note", "it was first given here");
            fail();
        }
        *first = key;
        if (map->keys.count == MAX_KEYS)
            FATAL(key->at, "the map has more than the limit of %d keys", MAX_KEYS);
        PUSH(map->keys, key);
        PUSH(map->values, value);
    }
    EACH (merged, merges)
        merge_into(map, *merged);
}

static void read_scalar(const yaml_event_t *event, node *n) {
    n->text = copy_of((const char *)event->data.scalar.value, event->data.scalar.length);
    n->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (strlen(n->text) != event->data.scalar.length)
        FATAL(n->at, "a value cannot hold a NUL character");
    bool is_null = !n->quoted && (!*n->text || kli_is_one_of(n->text, "~ null Null NULL"));
    n->kind = is_null ? NODE_NULL : NODE_SCALAR;
}

static node *read_node(reader *r, int depth) {
    const yaml_event_t *event = &r->event;
    place at = place_of_mark(r, event->start_mark);
    if (depth > MAX_NESTING)
        FATAL(at, "the spec is nested deeper than the limit of %d levels", MAX_NESTING);
    if (event->type == YAML_ALIAS_EVENT) {
        node *target = table_get(&r->anchors, (const char *)event->data.alias.anchor);
        if (!target)
            FATAL(at, "there is no anchor '&%s' before this",
                  (const char *)event->data.alias.anchor);
        return target;
    }
    /* Scalars, lists and maps all begin with these two. */
    const char *anchor = (const char *)event->data.scalar.anchor;
    const char *tag = (const char *)event->data.scalar.tag;
    anchor = anchor ? copy_of(anchor, strlen(anchor)) : NULL;
    if (tag)
        FATAL(at,
              "YAML reads '%s' as a tag; put an expression that starts with '!' in quotes, or "
              "write 'not'",
              tag);

    node *n = new_node(event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST, at);
    if (event->type == YAML_SCALAR_EVENT) {
        read_scalar(event, n);
    } else if (n->kind == NODE_MAP) {
        read_map(r, n, depth + 1);
    } else {
        while (advance(r) != YAML_SEQUENCE_END_EVENT) {
            node *item = read_node(r, depth + 1);
            add_weight(n, item);
            PUSH(n->values, item);
        }
    }
    if (anchor)
        *table_at(&r->anchors, anchor, strlen(anchor)) = n;
    return n;
}

node *read_yaml(const char *path) {
    char *text;
    require((place){0}, kli_read_text(&heap, path, MAX_SPEC_SIZE, &text));
    reader *r = NEW(reader, 1);
    r->path = path;
    r->text = text;
    if (!yaml_parser_initialize(&r->parser))
        out_of_memory();
    yaml_parser_set_input_string(&r->parser, (const unsigned char *)text, strlen(text));
    node *root = NULL;
    advance(r);
    while (advance(r) == YAML_DOCUMENT_START_EVENT) {
        advance(r);
        node *document = read_node(r, 1);
        if (root && document->kind != NODE_NULL)
            FATAL(document->at, "a spec is one YAML document, and this is a second");
        root = root || document->kind == NODE_NULL ? root : document;
        advance(r);
    }
    yaml_event_delete(&r->event);
    yaml_parser_delete(&r->parser);
    return root ? root : new_node(NODE_MAP, (place){path, text, 1, 1});
}
