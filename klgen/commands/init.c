/* Writes a first spec. It states what the source says, and suggests the rest in comments. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/template_args.h"
#include "klgen/commands/commands.h"
#include "klgen/commands/launches.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/unit.h"
#include "template.h"

typedef struct starter {
    const declaration *d;
    const reach *code;
    const node *pragmas; /* what they say is not said again */
    launch_sizes sizes;
    kli_strings tunables, notes;
    bool names_block; /* through the tunables block_size_x, _y and _z */
} starter;

static bool suggests(const char *name, const char *words) {
    kli_strings list = {0};
    require((place){0}, kli_split(&heap, words, " ", &list));
    EACH (each, list)
        if (strcasestr(name, *each))
            return true;
    return false;
}

static bool suggests_tunable(const char *name) {
    return suggests(name,
                    "block threads cta_size tile unroll item vec per_thread perthread chunk stage");
}

static const char *values_around(long value) {
    kli_strings values = {0};
    for (long other = value % 4 == 0 ? value / 4 : value;
         other <= value || (other <= 4 * value && other <= 1024); other *= 2)
        PUSH(values, FORMAT("%ld", other));
    return FORMAT("{values: [%s], default: %ld}", joined(&values, ", "), value);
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

static bool is_in_block(const starter *s, const char *macro) {
    EACH (axis, s->sizes.block)
        if (kli_mentions(*axis, macro))
            return s->sizes.grid.count > 0;
    return false;
}

static void add_macro(starter *s, const word *w) {
    long value = overridable_value(w);
    const char *body = w->macros.count && w->macros.items[0]->tokens.count == 2
                           ? w->macros.items[0]->tokens.items[1].word->text
                           : "";
    if (kli_strings_have(&s->sizes.macros, w->text) || w->text[0] == '_' ||
        !suggests_tunable(w->text) || node_get(node_get(s->pragmas, "tune"), w->text))
        return;
    /* Kernel Tuner's way: names that only the tuner defines. */
    bool is_undefined = !w->macros.count && !is_declared_in_code(s->code, w);
    if (is_undefined && kli_is_one_of(w->text, "block_size_x block_size_y block_size_z")) {
        bool is_alone = !reach_marks(s->code, "block_size_y");
        PUSH(s->tunables, FORMAT("%s: %s", w->text,
                                 values_around(is_alone                       ? 256
                                               : kli_ends_with(w->text, "_z") ? 1
                                                                              : 16)));
        s->names_block = true;
    } else if (is_undefined && suggests(w->text, "_size unroll TILE_ BLOCK_ _PER_THREAD") &&
               !kli_starts_with(w->text, "thread_") && !kli_starts_with(w->text, "this_")) {
        PUSH(s->notes,
             FORMAT("The source does not define %s. Give it in 'tune' or 'defines'.", w->text));
    } else if (value) {
        PUSH(s->notes,
             FORMAT("If %s changes only the speed, tune it: %s", w->text, values_around(value)));
    } else if (kli_is_digit(*body)) {
        PUSH(s->notes, FORMAT("%s (%s) could be tuned if its #define stood inside #ifndef %s.",
                              w->text, body, w->text));
    }
}

static const char *as_size(const kli_strings *axes) {
    return axes->count == 1 ? axes->items[0] : FORMAT("[%s]", joined(axes, ", "));
}

/* "(a * b)" gives "a * b". NULL unless the text is one product, or has no spaces. */
static const char *as_product(const char *text) {
    size_t length = strlen(text);
    if (!strchr(text, ' '))
        return text;
    return *text == '(' && strcspn(text + 1, "()+-/%<>&|^?=,") == length - 2
               ? copy_of(text + 1, length - 2)
               : NULL;
}

/* Splits "(n + d - 1) / d", also with d - 1 worked out, into n and d. */
static bool is_rounded_up(const char *grid, const char **problem, const char **divisor) {
    const char *slash = strstr(grid, ") / ");
    for (const char *next; slash && (next = strstr(slash + 1, ") / "));)
        slash = next;
    if (*grid != '(' || !slash || !(*divisor = as_product(slash + strlen(") / "))))
        return false;
    const char *sum = copy_of(grid + 1, (size_t)(slash - grid - 1));
    int depth = 0;
    for (const char *c = sum; *c && depth >= 0; c++)
        depth += (*c == '(') - (*c == ')');
    char *end;
    long number = strtol(*divisor, &end, 10);
    const char *endings[] = {FORMAT(" + %s - 1", *divisor), FORMAT(" + (%s) - 1", *divisor),
                             FORMAT(" + (%s - 1)", *divisor),
                             *end ? "\n" : FORMAT(" + %ld", number - 1)};
    for (size_t i = 0; !depth && i < KLI_COUNT(endings); i++)
        if (kli_ends_with(sum, endings[i]))
            return (*problem = copy_of(sum, strlen(sum) - strlen(endings[i]))) != NULL;
    return false;
}

static void write_grid(const launch_sizes *sizes, kli_text *out) {
    kli_strings problem = {0};
    kli_strings divisors = {0};
    bool is_divided = false;
    EACH (axis, sizes->grid) {
        const char *covered;
        const char *divisor;
        bool is_split = is_rounded_up(*axis, &covered, &divisor);
        PUSH(problem, is_split ? covered : *axis);
        PUSH(divisors, is_split ? divisor : "1");
        is_divided |= is_split;
    }
    /* These macros become tunables, which a problem size cannot read. */
    EACH (macro, sizes->macros)
        is_divided &= !kli_mentions(as_size(&problem), *macro);
    kli_text_format(out, "    %s: %s\n", is_divided ? "problem_size" : "grid_size",
                    as_size(is_divided ? &problem : &sizes->grid));
    if (!is_divided)
        kli_text_add(out, "    # problem_size: ...  # without it, all sizes share one tuning\n");
    if (is_divided && !kli_equal(as_size(&divisors), as_size(&sizes->block)))
        kli_text_format(out, "    grid_divisor: %s\n", as_size(&divisors));
}

static void write_sizes(const starter *s, kli_text *out) {
    const launch_sizes *sizes = &s->sizes;
    if (sizes->grid.count)
        write_grid(sizes, out);
    else
        kli_text_add(
            out,
            "    # problem_size: ...  # how many threads; without it, the launcher takes one\n");
    if (sizes->block.count)
        kli_text_format(out, "    block_size: %s\n", as_size(&sizes->block));
    else if (!s->names_block)
        kli_text_add(out, "    # block_size: ...  # without it, the launcher takes one\n");
    if (sizes->launches && !sizes->shared_memory)
        kli_text_add(out,
                     "    # shared_memory: ...  # in bytes: the source's launches give some\n");
    else if (sizes->launches && !kli_equal(sizes->shared_memory, "0"))
        kli_text_format(out, "    shared_memory: %s\n", sizes->shared_memory);
}

static const char *as_yaml(const node *n) {
    if (n->kind == NODE_SCALAR)
        return n->text[strspn(n->text, "abcdefghijklmnopqrstuvwxyz0123456789_ -")] || !*n->text
                   ? FORMAT("'%s'", replaced(n->text, "'", "''"))
                   : n->text;
    kli_strings items = {0};
    for (size_t i = 0; i < n->values.count; i++)
        PUSH(items, FORMAT("%s%s%s", n->keys.count ? n->keys.items[i]->text : "",
                           n->keys.count ? ": " : "", as_yaml(n->values.items[i])));
    return FORMAT(n->kind == NODE_MAP ? "{%s}" : "[%s]", joined(&items, ", "));
}

/* All of an entry but its name and template arguments. */
static const char *entry_text(starter *s, const parse *p) {
    kli_text out = TEXT;
    kli_text_format(&out,
                    kli_is_one_of(s->d->name, "null Null NULL") ? "    function: '%s'\n"
                                                                : "    function: %s\n",
                    s->d->name);
    EACH (other, p->kernels) {
        if (other != s->d && kli_equal(other->name, s->d->name)) {
            kli_text_format(&out, "    signature: %s\n", as_yaml(parameter_types(s->d)));
            s->sizes = (launch_sizes){0};
            break;
        }
    }
    /* The sizes follow these, so each is a tunable, if only with the source's value. */
    EACH (macro, s->sizes.macros) {
        long value = overridable_value(table_get(&p->o->words, *macro));
        PUSH(s->tunables,
             FORMAT("%s: %s", *macro,
                    is_in_block(s, *macro) ? values_around(value) : FORMAT("[%ld]", value)));
    }
    table seen = {0};
    EACH (w, s->code->words) {
        if (!table_get(&seen, (*w)->text))
            add_macro(s, *w);
        *table_at(&seen, (*w)->text, strlen((*w)->text)) = *w;
    }
    template_parameters parameters = template_parameters_of(s->d);
    EACH (each, parameters)
        if (each->takes == TAKES_VALUE && *each->name &&
            !node_get(node_get(s->pragmas, "tune"), each->name))
            PUSH(s->notes,
                 FORMAT("If %s changes only the speed, give it in 'tune' and not in 'template'.",
                        each->name));
    if (strstr(joined(&s->notes, ""), "changes only the speed"))
        PUSH(s->notes,
             "A tunable that changes how much one block covers belongs in 'grid_divisor' too.");
    if (s->tunables.count)
        kli_text_format(&out, "    tune:\n      %s\n", joined(&s->tunables, "\n      "));
    if (!s->pragmas)
        write_sizes(s, &out);
    EACH (note, s->notes)
        kli_text_format(&out, "    # %s\n", *note);
    return string_of(&out);
}

static void write_entry(const char *name, const node *arguments, const char *text, kli_text *out) {
    kli_text_format(out, kli_is_one_of(name, "null Null NULL") ? "  '%s':\n%s" : "  %s:\n%s", name,
                    text);
    if (arguments)
        kli_text_format(out, "    template: %s\n", as_yaml(arguments));
}

static void write_kernel(unit *u, const parse *p, const declaration *d,
                         const launched_instances *launched, kli_text *out) {
    reach *code = reach_from(u->outline, false, &(kli_strings){0});
    reach_item(code, d->item);
    reach_close(code);
    starter s = {d, code, .pragmas = active_pragmas(u, d->item).entry};
    if (!s.pragmas)
        s.sizes = sizes_in_launches(p, d);
    const char *text = entry_text(&s, p);
    const char *name = replaced(d->name, "::", "_");
    if (strstr(text, "    signature: "))
        name = FORMAT("%s_%zu", name, overload_number(p, d));
    const char *missing = missing_template_argument(d, s.pragmas);
    kli_strings written = {0};
    EACH (instance, *launched) {
        const char *suffix;
        const node *arguments =
            is_instance_of(instance, d)
                ? instance_arguments(d, s.pragmas, &instance->arguments, &suffix)
                : NULL;
        if (arguments && *suffix && !kli_strings_have(&written, suffix)) {
            PUSH(written, suffix);
            write_entry(FORMAT("%s_%s", name, suffix), arguments, text, out);
        }
    }
    if (!written.count && !missing)
        write_entry(name, NULL, text, out);
    else if (!written.count)
        kli_text_format(out,
                        "  # The source has no instance of this template.\n  # %s:\n%s  #   "
                        "template: {%s: ...}    # or several: for: {%s: [..., ...]}\n",
                        name, replaced(FORMAT("\n%s", text), "\n    ", "\n  #   ") + 1, missing,
                        missing);
}

int init_command(const settings *s) {
    unit *u = unit_open(s, s->files.items[0]);
    const parse *p = parse_kernels_strictly(u);
    warn_missing_headers(p);
    if (!p->kernels.count)
        unit_resolve(u, NULL);
    bool has_templates = false;
    EACH (d, p->kernels)
        has_templates |= template_parameters_of(d).count > 0;
    launched_instances launched = has_templates ? launched_in(u) : (launched_instances){0};
    kli_text kernels = TEXT;
    EACH (d, p->kernels)
        if (d->item->body || d->item->kind != ITEM_FUNCTION)
            write_kernel(u, p, d, &launched, &kernels);
    const char *source =
        FORMAT("'%s'", replaced(kli_path_name(u->sources.files.items[0].path), "'", "''"));
    fputs(FILL("starter.yaml", {"source", source}, {"kernels", string_of(&kernels)}), stdout);
    return 0;
}
