#include "klgen/spec/pragmas.h"

#include "klgen/spec/yaml_keys.h"

typedef struct cursor {
    const directive *d;
    size_t next;
} cursor;

static place here(const cursor *c) {
    const tokens *t = &c->d->tokens;
    return place_in(c->d->file, c->next < t->count ? t->items[c->next].begin : c->d->end);
}

static bool at(const cursor *c, const char *text) {
    return c->next < c->d->tokens.count && token_is(&c->d->tokens.items[c->next], text);
}

static bool accept(cursor *c, const char *text) {
    bool found = at(c, text);
    c->next += found;
    return found;
}

static void expect(cursor *c, const char *text) {
    if (!accept(c, text))
        FATAL(here(c), "expected '%s' in #pragma kernel", text);
}

static node *read_name(cursor *c) {
    if (c->next >= c->d->tokens.count || c->d->tokens.items[c->next].kind != KLI_TOKEN_NAME)
        FATAL(here(c), "expected a name in #pragma kernel");
    place where = here(c);
    return new_scalar(c->d->tokens.items[c->next++].word->text, where);
}

/* Up to a comma or a closing bracket. In a type, angle brackets count too. */
static node *read_piece(cursor *c, bool is_type) {
    const token *t = c->d->tokens.items;
    size_t first = c->next;
    place where = here(c);
    for (int depth = 0; c->next < c->d->tokens.count; c->next++) {
        bool closes = at(c, ")") || at(c, "]") || (is_type && at(c, ">"));
        if (depth <= 0 && (at(c, ",") || at(c, ")") || at(c, "]")))
            break;
        depth += (at(c, "(") || at(c, "[") || (is_type && at(c, "<"))) - closes;
    }
    if (c->next == first)
        FATAL(where, "expected a value in #pragma kernel");
    kli_text text = TEXT;
    for (size_t i = first; i < c->next; i++)
        kli_text_format(&text, "%*s%s", (int)(i > first ? t[i].begin - t[i - 1].end : 0), "",
                        t[i].word->text);
    node *piece = new_scalar(string_of(&text), where);
    piece->is_expression = !is_type;
    return piece;
}

static node *read_pieces(cursor *c) {
    node *list = new_node(NODE_LIST, here(c));
    do {
        node *piece = read_piece(c, false);
        PUSH(list->values, piece);
    } while (accept(c, ","));
    return list;
}

static node *section(node *entry, const char *key, node_kind kind, place where) {
    if (!node_get(entry, key))
        node_put(entry, new_scalar(key, where), new_node(kind, where));
    return node_get(entry, key);
}

static void put_new(node *map, node *key, node *value) {
    if (node_get(map, key->text))
        FATAL(key->at, "'%s' is given twice", key->text);
    node_put(map, key, value);
}

static void read_tune(cursor *c, node *entry) {
    node *name = read_name(c);
    node *tunable = new_node(NODE_MAP, name->at);
    expect(c, "=");
    node_put(tunable, new_scalar("values", name->at), read_pieces(c));
    node_put(tunable, new_scalar("macro", name->at), new_scalar("false", name->at));
    put_new(section(entry, "tune", NODE_MAP, name->at), name, tunable);
    if (c->next + 1 < c->d->tokens.count && at(c, ")") &&
        token_is(&c->d->tokens.items[c->next + 1], "default")) {
        c->next += 2;
        expect(c, "(");
        node_put(tunable, new_scalar("default", name->at), read_piece(c, false));
    }
}

/* name = value, ...; or, for buffers, name[value], ... */
static void read_assignments(cursor *c, node *map, const char *opener, bool are_types) {
    do {
        node *name = read_name(c);
        expect(c, opener);
        put_new(map, name, read_piece(c, are_types));
        if (*opener == '[')
            expect(c, "]");
    } while (accept(c, ","));
}

static void read_tuning_key(cursor *c, node *entry, node *key) {
    node *pieces = read_pieces(c);
    kli_text text = TEXT;
    kli_text_add(&text, "''");
    EACH (piece, pieces->values)
        kli_text_format(&text, " + (%s)", (*piece)->text);
    node *value = new_scalar(string_of(&text), pieces->at);
    value->is_expression = true;
    node_put(entry, key, value);
}

static kli_key find_key(const node *name) {
    static const kli_key instance = {.name = "instance"};
    if (kli_equal(name->text, instance.name))
        return instance;
    kli_strings names = {0};
    for (const yaml_key *key = yaml_keys; key->name; key++) {
        if (key->pragmas && kli_is_one_of(name->text, key->pragmas))
            return spec_key(key->name);
        require(name->at, kli_split(&heap, key->pragmas ? key->pragmas : "", " ", &names));
    }
    PUSH(names, instance.name);
    kli_suggestion suggestion = {.word = name->text};
    EACH (known, names)
        kli_suggest(&suggestion, *known);
    FATAL(name->at, "unknown #pragma kernel '%s'%s", name->text, kli_suggestion_text(&suggestion));
}

static void read_clause(cursor *c, pragmas *found) {
    node *given = read_name(c);
    kli_key key = find_key(given);
    const char *name = given->text = key.name;
    expect(c, "(");
    if (key.kind == KLI_KEY_TUNABLES) {
        read_tune(c, found->entry);
    } else if (key.kind == KLI_KEY_DEFINITIONS || kli_equal(name, "buffers")) {
        read_assignments(c, section(found->entry, name, NODE_MAP, given->at),
                         key.kind == KLI_KEY_DEFINITIONS ? "=" : "[", false);
    } else if (kli_equal(name, "instance")) {
        node *arguments = new_node(NODE_MAP, given->at);
        put_new(found->instances, read_name(c), arguments);
        if (accept(c, ","))
            read_assignments(c, arguments, "=", true);
    } else if (key.kind == KLI_KEY_EXPRESSIONS) {
        node *all = section(found->entry, name, NODE_LIST, given->at);
        const node *these = read_pieces(c);
        EACH (expression, these->values)
            PUSH(all->values, *expression);
    } else if (kli_equal(name, "tuning_key")) {
        read_tuning_key(c, found->entry, given);
    } else {
        node_put(found->entry, given,
                 key.kind == KLI_KEY_SIZE ? read_pieces(c) : read_piece(c, false));
    }
    expect(c, ")");
}

/* The first of the names that a tunable has, in any letter case. */
static node *tunable_among(const node *entry, const char *names) {
    kli_strings wanted = {0};
    require(entry->at, kli_split(&heap, names, " ", &wanted));
    const node *tunables = as_map(node_get(entry, "tune"), "tune");
    EACH (each, wanted)
        EACH (name, tunables->keys)
            if (strcasecmp((*name)->text, *each) == 0)
                return *name;
    return NULL;
}

static void put_size(node *entry, const char *key, node *const axes[3]) {
    node *size = new_node(NODE_LIST, entry->at);
    for (size_t axis = 0; axis < 3; axis++)
        PUSH(size->values, axes[axis]);
    node_put(entry, new_scalar(key, entry->at), size);
}

/* Kernel Launcher takes each axis of a size that is not given from a tunable with such a name. */
static void infer_sizes_from_tunables(node *entry) {
    static const char *const names[][3] = {
        {"block_size block_dim block_size_x block_dim_x block_x",
         "block_size_y block_dim_y block_y", "block_size_z block_dim_z block_z"},
        {"grid_size grid_dim grid_size_x grid_dim_x", "grid_size_y grid_dim_y grid_y",
         "grid_size_z grid_dim_z grid_z"},
        {"grid_div grid_divisor grid_div_x grid_divisor_x", "grid_div_y grid_divisor_y",
         "grid_div_z grid_divisor_z"}};
    node *axes[3][3];
    bool is_named[3] = {0};
    for (size_t i = 0; i < 9; i++)
        is_named[i / 3] |= (axes[i / 3][i % 3] = tunable_among(entry, names[i / 3][i % 3])) != NULL;
    for (size_t axis = 0; axis < 3; axis++) {
        char letter = "xyz"[axis];
        if (!axes[0][axis])
            axes[0][axis] = new_scalar("1", entry->at);
        if (!axes[2][axis])
            axes[2][axis] = new_scalar(FORMAT("block.%c", letter), entry->at);
        if (!axes[1][axis])
            axes[1][axis] =
                new_scalar(node_get(entry, "problem_size") ? FORMAT("div_ceil(problem_size.%c, %s)",
                                                                    letter, axes[2][axis]->text)
                                                           : "1",
                           entry->at);
    }
    if (is_named[0] && !node_get(entry, "block_size"))
        put_size(entry, "block_size", axes[0]);
    if ((is_named[1] || is_named[2]) && !node_get(entry, "grid_size") &&
        !node_get(entry, "grid_divisor"))
        put_size(entry, is_named[1] ? "grid_size" : "grid_divisor", axes[is_named[1] ? 1 : 2]);
}

directives pragma_lines(const item *kernel) {
    directives lines = {0};
    const token *t = kernel->file->tokens.items;
    size_t after = kernel->first ? t[kernel->first - 1].end : 0;
    size_t before = t[kernel->open ? kernel->open : kernel->first].begin;
    EACH (d, kernel->file->directives)
        if ((*d)->begin >= after && (*d)->begin <= before && is_kernel_pragma(*d))
            PUSH(lines, *d);
    return lines;
}

pragmas read_pragmas(directives lines) {
    pragmas found = {NULL, new_node(NODE_MAP, (place){0})};
    EACH (d, lines) {
        cursor c = {*d, 1};
        if (!found.entry)
            found.entry = new_node(NODE_MAP, here(&c));
        while (c.next < (*d)->tokens.count)
            read_clause(&c, &found);
    }
    if (found.entry)
        infer_sizes_from_tunables(found.entry);
    return found;
}

bool check_pragma_places(const outline *o) {
    bool has_any = false;
    EACH (f, o->files) {
        size_t next = 0;
        EACH (d, (*f)->directives) {
            while (next < (*f)->items.count && item_end((*f)->items.items[next]) < (*d)->begin)
                next++;
            has_any |= is_kernel_pragma(*d);
            if (is_kernel_pragma(*d) && !(*d)->guard &&
                (next == (*f)->items.count || !((*f)->items.items[next]->says & SAYS_GLOBAL)))
                FATAL(place_in(*f, (*d)->begin),
                      "#pragma kernel must stand just before a __global__ function");
        }
    }
    return has_any;
}
