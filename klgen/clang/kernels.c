#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/survey.h"
#include "klgen/clang/template_args.h"
#include "klgen/clang/types.h"
#include "klgen/spec/build.h"
#include "klgen/spec/constants.h"
#include "klgen/spec/entry.h"
#include "klgen/toolkit.h"
#include "spec/config.h"

parse_request request_for(const unit *u, const reach *r, const char *program,
                          const kli_code *code) {
    const char *own = architecture_option(&code->options);
    return (parse_request){.reach = r,
                           .program = program,
                           .options =
                               memcpy(NEW(kli_strings, 1), &code->options, sizeof code->options),
                           .architecture = own ? own + strcspn(own, "0123456789")
                                               : u->settings->architectures.items[0]};
}

const char *program_of(const unit *u, const node *entry, const char *name, kli_code *code) {
    kernel k = {.unit = (unit *)u,
                .name = name,
                .at = u->spec->at,
                .entry = new_node(NODE_MAP, u->spec->at)};
    static const char *const keys[] = {"tune", "set", "template", "defines", "options", "headers"};
    for (size_t i = 0; i < KLI_COUNT(keys); i++)
        if (node_get(entry, keys[i]))
            k.entry = with_key(k.entry, keys[i], without_removed(node_get(entry, keys[i])));
    read_entry(&k);
    kli_model model;
    kli_value config[KLI_MAX_TUNABLES];
    build_model(&k, &(stand_in){.kernel = &k}, &model);
    kli_config_default(&model, config);
    *code = k.code;
    return build_program(&k, &model, config, NULL).text;
}

/* The macros and headers that hold for all kernels. */
static const char *common_program(const unit *u, kli_code *code) {
    kernel common = {.unit = (unit *)u,
                     .entry = (node *)as_map(node_get(u->spec, "defaults"), "defaults")};
    return program_of(u, without_constants(&common), "defaults", code);
}

static reach *reach_all_kernels(const unit *u, const char *program) {
    kli_strings texts = {0};
    PUSH(texts, program);
    reach *r = reach_from(u->outline, true, &texts);
    EACH (i, u->outline->items)
        if (((*i)->says & SAYS_GLOBAL) && (*i)->kind != ITEM_NEVER)
            reach_item(r, *i);
    reach_close(r);
    return r;
}

launched_instances launched_in(const unit *u) {
    kli_code code;
    const char *program = common_program(u, &code);
    return find_launched(request_for(u, reach_all_kernels(u, program), program, &code));
}

parse *parse_host_code(const unit *u) {
    kli_code code;
    const char *program =
        FORMAT("#undef __CUDA_ARCH__\n%s%s",
               u->settings->has_openmp ? "#define _OPENMP 201511\n" : "", common_program(u, &code));
    parse_request request = request_for(u, reach_all_kernels(u, program), program, &code);
    request.view = VIEW_WHOLE;
    request.reads_bodies = true;
    return parse_source(&request);
}

const parse *parse_kernels(unit *u, const char *program, const kli_code *code) {
    kli_code common;
    if (!program) {
        program = common_program(u, &common);
        code = &common;
    }
    const char *key = FORMAT("%s%s", program, joined(&code->options, " "));
    if (table_get(&u->parses, key))
        return table_get(&u->parses, key);
    const char *options = FORMAT("%s %s", joined(&code->defines, " "), joined(&code->options, " "));
    if (!table_get(&u->surveyed, options))
        survey(request_for(u, reach_all_kernels(u, program), program, code));
    *table_at(&u->surveyed, options, strlen(options)) = u;
    parse_request request = request_for(u, reach_all_kernels(u, program), program, code);
    parse *p = parse_source(&request);
    if (!is_reliable(p, &request)) {
        parse_free(p);
        request.view = VIEW_WHOLE;
        p = parse_source(&request);
    }
    *table_at(&u->parses, key, strlen(key)) = p;
    return p;
}

const parse *parse_kernels_strictly(unit *u) {
    kli_code code;
    const char *program = common_program(u, &code);
    const parse *p = parse_kernels(u, program, &code);
    EACH (d, p->kernels) {
        reach *r = reach_from(u->outline, true, &code.defines);
        reach_item(r, d->item);
        reach_close(r);
        refuse_unreliable_parse(p, r, program, d->name);
    }
    return p;
}

static _Noreturn void refuse_missing_kernel(const parse *p, const char *function, place at) {
    const item *i = find_kernel_item(p->o, function);
    if (i && is_skipped(p, i->file, item_begin(i))) {
        const directive *guard = i->file->tokens.items[i->first].guard;
        while (guard && guard->guard && is_skipped(p, i->file, guard->begin - 1))
            guard = guard->guard;
        if (!guard && i->file->included_by.count)
            guard = i->file->included_by.items[0]->guard;
        report(at, "error", "the kernel '%s' is hidden by an #if; 'defines' or -D can set a macro",
               function);
        if (guard)
            report(place_in(guard->file, guard->begin), "note", "this branch is not taken");
        fail();
    }
    bool *items = NEW(bool, p->o->item_count);
    const parse_error *error;
    if (i)
        items[i->index] = true;
    if (i && has_error_in(p, items, &error))
        FATAL(place_in(error->file, error->offset), "%s", error->message);
    if (i && p->errors.count && p->errors.items[0].file)
        FATAL(place_in(p->errors.items[0].file, p->errors.items[0].offset),
              "%s; this hides the kernel '%s'", p->errors.items[0].message, function);
    const word *named = table_get(&p->o->words, function);
    if (!i && named && named->items.count)
        FATAL(at, "'%s' is not a __global__ function", function);
    kli_suggestion suggestion = {.word = function};
    EACH (d, p->kernels) {
        kli_suggest(&suggestion, d->name);
        if (kli_ends_with(d->name, FORMAT("::%s", function)))
            suggestion.best = d->name;
    }
    warn_missing_headers(p);
    FATAL(at, "%s has no kernel '%s'%s", place_in(p->o->files.items[0], 0).file, function,
          kli_suggestion_text(&suggestion));
}

size_t overload_number(const parse *p, const declaration *d) {
    size_t number = 0;
    for (const declaration *other = p->kernels.items; other <= d; other++)
        number += kli_equal(other->name, d->name);
    return number;
}

node *parameter_types(const declaration *d) {
    node *types = new_node(NODE_LIST, d->at);
    cursors children = children_of(d->cursor);
    EACH (child, children) {
        /* Only the canonical spelling has the namespaces, but it lacks a template's own names. */
        const char *full = spelling_of(clang_getCanonicalType(clang_getCursorType(*child)));
        if (child->kind == CXCursor_ParmDecl)
            PUSH(types->values,
                 new_scalar(d->cursor.kind == CXCursor_FunctionTemplate &&
                                    (strstr(full, "type-parameter-") || strpbrk(full, "<["))
                                ? spelling_of(clang_getCursorType(*child))
                                : full,
                            d->at));
    }
    return types;
}

/* Of overloads, the one whose template parameters the entry gives, or else a plain one. */
static int overload_score(const declaration *d, const node *entry) {
    template_parameters parameters = template_parameters_of(d);
    const node *given = as_map(node_get(entry, "template"), "template");
    size_t known = 0;
    EACH (parameter, parameters)
        known += node_get(given, parameter->name) != NULL;
    return 4 * (known == given->keys.count) + 2 * !missing_template_argument(d, entry) +
           !parameters.count;
}

const declaration *find_kernel(const parse *p, const char *function, const node *entry, place at) {
    function += kli_starts_with(function, "::") ? 2 : 0;
    const declaration *best = NULL;
    size_t count = 0;
    EACH (d, p->kernels) {
        if (!kli_equal(d->name, function))
            continue;
        count++;
        if (!best || overload_score(d, entry) > overload_score(best, entry))
            best = d;
    }
    if (!best)
        refuse_missing_kernel(p, function, at);
    if (count == 1 || node_get(entry, "signature") || node_get(entry, "template"))
        return best;
    report(at, "error", "'%s' is overloaded; pick one with 'signature: [types]'", function);
    EACH (d, p->kernels)
        if (kli_equal(d->name, function))
            report(d->at, "note", "this one is %s",
                   take_string(clang_getCursorDisplayName(d->cursor)));
    fail();
}
