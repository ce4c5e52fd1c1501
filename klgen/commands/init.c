/* Writes a first spec from what a source suggests. Every default is the source's own value. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/template_args.h"
#include "klgen/clang/types.h"
#include "klgen/commands/commands.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/unit.h"
#include "template.h"

typedef struct starter {
    const declaration *d;
    const reach *code;
    int dimensions;
    kli_strings templates, tunables, notes;
    const char *block[2];
} starter;

static bool suggests(const char *name, const char *words) {
    kli_strings list = {0};
    require((place){0}, kli_split(&heap, words, " ", &list));
    EACH (each, list)
        if (strcasestr(name, *each))
            return true;
    return false;
}

static bool suggests_block(const char *name) {
    return suggests(name, "block_size blocksize block_dim blockdim threads cta_size") ||
           strcasecmp(name, "block") == 0;
}

static bool suggests_tunable(const char *name) {
    return suggests_block(name) ||
           suggests(name, "block tile unroll item vec per_thread perthread chunk stage");
}

static int dimensions_of(const reach *code) {
    int dimensions = 1;
    EACH (i, code->items) {
        const token *t = (*i)->file->tokens.items;
        for (size_t at = (*i)->first; at + 2 <= (*i)->last; at++)
            if (kli_is_one_of(t[at].word->text, "threadIdx blockIdx") &&
                kli_is_one_of(t[at + 2].word->text, "y z"))
                dimensions = 2;
    }
    return dimensions;
}

/* `own` is the source's value, or 0. */
static void add_tunable(starter *s, const char *name, long own) {
    bool is_block = suggests_block(name);
    bool has_axis = strchr("xyzXYZ", name[strlen(name) - 1]) != NULL;
    bool is_second = has_axis && (name[strlen(name) - 1] | 0x20) != 'x';
    long value = own                                                   ? own
                 : !is_block                                           ? 1
                 : s->dimensions == 1                                  ? 256
                 : is_second && (name[strlen(name) - 1] | 0x20) == 'z' ? 1
                                                                       : 16;
    long most = !is_block ? 4 * value : s->dimensions == 1 ? 1024 : 32;
    kli_text values = TEXT;
    for (long other = value % 4 == 0 ? value / 4 : value;
         other <= value || (other <= 4 * value && other <= most); other *= 2)
        kli_text_format(&values, "%s%ld", values.length ? ", " : "", other);
    PUSH(s->tunables, FORMAT("%s: {values: [%s], default: %ld}", name, string_of(&values), value));
    if (is_block && !s->block[is_second])
        s->block[is_second] = name;
    if (is_block && !has_axis && s->dimensions > 1 && value <= 32)
        s->block[1] = name;
}

static long positive_number(const char *text) {
    char *end;
    long value = text ? strtol(text, &end, 0) : 0;
    return value > 0 && value <= 1 << 20 && !end[strspn(end, "uUlL")] ? value : 0;
}

static void add_template_parameter(starter *s, const template_parameter *p) {
    if (p->takes == TAKES_VALUE && kli_equal(p->type, "bool") && !p->is_pack)
        PUSH(s->tunables,
             FORMAT("%s: {values: [false, true], default: %s}", p->name,
                    p->default_text && kli_equal(p->default_text, "true") ? "true" : "false"));
    else if (p->takes == TAKES_VALUE && !p->is_enum && !p->is_pack && *p->name &&
             (positive_number(p->default_text) || (!p->default_text && suggests_tunable(p->name))))
        add_tunable(s, p->name, positive_number(p->default_text));
    else if (!p->default_text)
        PUSH(s->templates, FORMAT(p->is_pack ? "%s: [%s]" : "%s: %s", p->name,
                                  p->takes == TAKES_TYPE ? "float"
                                  : p->is_enum           ? "0"
                                                         : "1"));
}

static bool is_overridable(const directive *definition) {
    const directive *guard = definition->guard;
    if (guard)
        EACH (t, guard->tokens)
            if (t->word == definition->tokens.items[0].word)
                return true;
    return false;
}

static bool is_declared_in_code(const reach *code, const word *w) {
    EACH (i, code->items) {
        const token *t = (*i)->file->tokens.items;
        for (size_t at = (*i)->first + 1; at < (*i)->last; at++)
            if (t[at].word == w &&
                (token_is(&t[at - 1], "::") || token_is(&t[at + 1], "=") ||
                 token_is(&t[at + 1], "(") ||
                 (t[at - 1].kind == KLI_TOKEN_NAME && !token_is(&t[at - 1], "return"))))
                return true;
    }
    return w->items.count > 0;
}

static void add_macro(starter *s, const word *w) {
    if (!suggests_tunable(w->text) || w->text[0] == '_')
        return;
    if (!w->macros.count) {
        /* Kernel Tuner's way: names such as block_size_x that only the tuner defines. */
        if (strchr(w->text, '_') && !kli_starts_with(w->text, "thread_") &&
            !is_declared_in_code(s->code, w) &&
            suggests(w->text, "_size unroll TILE_ BLOCK_ _PER_THREAD") &&
            !kli_starts_with(w->text, "this_"))
            add_tunable(s, w->text, 0);
        return;
    }
    const directive *definition = w->macros.items[0];
    long value =
        definition->tokens.count == 2 ? positive_number(definition->tokens.items[1].word->text) : 0;
    if (value && is_overridable(definition))
        add_tunable(s, w->text, value);
    else if (value)
        PUSH(s->notes, FORMAT("%s (%ld) could be tuned if its #define stood inside #ifndef %s",
                              w->text, value, w->text));
}

static const char *size_argument(const declaration *d) {
    cursors children = children_of(d->cursor);
    EACH (child, children) {
        enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(*child)).kind;
        const char *name = take_string(clang_getCursorSpelling(*child));
        if (child->kind == CXCursor_ParmDecl && kind >= CXType_UInt && kind <= CXType_LongLong &&
            kli_is_one_of(name, "n N size count len length numElements num_elements"))
            return name;
    }
    return NULL;
}

static void write_section(kli_text *out, const char *key, const kli_strings *lines) {
    if (lines->count)
        kli_text_format(out, "    %s:\n      %s\n", key, joined(lines, "\n      "));
}

static void write_kernel(unit *u, const parse *p, const declaration *d, kli_text *out) {
    reach *code = reach_from(u->outline, false, &(kli_strings){0});
    reach_item(code, d->item);
    reach_close(code);
    starter s = {.d = d, .code = code, .dimensions = dimensions_of(code)};
    template_parameters parameters = template_parameters_of(d);
    /* What pragmas say already is not said again. */
    const node *written = active_pragmas(u, d->item).entry;
    EACH (each, parameters)
        if (!node_get(node_get(written, "tune"), each->name) &&
            !node_get(node_get(written, "set"), each->name))
            add_template_parameter(&s, each);
    table seen = {0};
    EACH (w, code->words) {
        if (!table_get(&seen, (*w)->text))
            add_macro(&s, *w);
        *table_at(&seen, (*w)->text, strlen((*w)->text)) = *w;
    }

    size_t position = 0;
    size_t overloads = 0;
    EACH (other, p->kernels) {
        overloads += kli_equal(other->name, d->name);
        position = other == d ? overloads : position;
    }
    const char *name =
        FORMAT("%s%s", replaced(d->name, "::", "_"), overloads > 1 ? FORMAT("_%zu", position) : "");
    kli_text_format(out,
                    kli_is_one_of(name, "null Null NULL") ? "  '%s':\n    function: '%s'\n"
                                                          : "  %s:\n    function: %s\n",
                    name, d->name);
    kli_strings types = {0};
    cursors children = children_of(d->cursor);
    EACH (child, children)
        if (child->kind == CXCursor_ParmDecl)
            PUSH(types, FORMAT("\"%s\"", spelling_of(clang_getCursorType(*child))));
    if (overloads > 1)
        kli_text_format(out, "    signature: [%s]\n", joined(&types, ", "));
    write_section(out, "template", &s.templates);
    write_section(out, "tune", &s.tunables);
    EACH (note, s.notes)
        kli_text_format(out, "    # %s.\n", *note);
    if (written)
        return;
    const char *size = s.dimensions == 1 ? size_argument(d) : NULL;
    kli_text_add(out, size
                          ? FORMAT("    problem_size: %s\n", size)
                          : "    # problem_size: [nx, ny]  # without it, the launcher takes one\n");
    if (s.block[0])
        kli_text_format(out, "    block_size: [%s%s%s]\n", s.block[0], s.block[1] ? ", " : "",
                        s.block[1] ? s.block[1] : "");
    else
        kli_text_add(out, "    # block_size: 256  # without it, the launcher takes one\n");
    if (s.tunables.count > (size_t)(s.block[0] != NULL) + (s.block[1] && s.block[1] != s.block[0]))
        kli_text_add(
            out,
            "    # grid_divisor: ...  # how much one block covers, if not one item a thread\n");
}

int init_command(const settings *s) {
    unit *u = unit_open(s, s->files.items[0]);
    const parse *p = parse_kernels_strictly(u);
    warn_missing_headers(p);
    if (!p->kernels.count)
        unit_resolve(u, NULL);
    kli_text kernels = TEXT;
    EACH (d, p->kernels)
        if (d->item->body || d->item->kind != ITEM_FUNCTION)
            write_kernel(u, p, d, &kernels);
    const char *source =
        FORMAT("'%s'", replaced(kli_path_name(u->sources.files.items[0].path), "'", "''"));
    fputs(FILL("starter.yaml", {"source", source}, {"kernels", string_of(&kernels)}), stdout);
    return 0;
}
