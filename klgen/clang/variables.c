#include "klgen/clang/variables.h"

#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/types.h"
#include "klgen/spec/build.h"
#include "spec/config.h"

/* Whether the declaration may differ between configurations, or between the compilers. */
static bool may_vary(const kernel *k, const reach *r) {
    EACH (macro, k->model.macros)
        if (macro->value->reads && reach_marks(r, macro->name))
            return true;
    return reach_marks(r, "__CUDA_ARCH__") || reach_marks(r, "__KLGEN_HOST__") ||
           reach_marks(r, "__CUDACC_RTC__");
}

/* A parse of its own, so that a type which libclang cannot read costs only the comparison. */
static void read_item(kernel *k, const reach *code, const item *i, const char *program) {
    reach *r = reach_from(k->unit->outline, true, &k->code.defines);
    reach_item(r, i);
    reach_close(r);
    if (may_vary(k, r))
        return;
    parse_request request = request_for(k->unit, r, program, &k->code);
    type_reader reader = {parse_source(&request), .request = &request};
    const parse_error *error;
    EACH (d, reader.parse->variables) {
        if (d->item != i || has_setter(k, d->name) || !reach_marks(code, unqualified(d->name)) ||
            clang_Cursor_hasVarDeclExternalStorage(d->cursor) == 1 ||
            has_error_in(reader.parse, r->kept_items, &error))
            continue;
        symbol found = {.name = d->name, .use = KL_SYMBOL_OPTIONAL, .at = d->at};
        found.element =
            element_of(read_type(&reader, clang_getCursorType(d->cursor)), &found.count);
        kl_type type = component_type(found.element);
        if (!reader.invalid && found.count && found.element->size && type != KL_TYPE_HANDLE &&
            type != KL_TYPE_POINTER)
            PUSH(k->variables, found);
    }
    parse_free(reader.parse);
}

void read_variables(kernel *k, const reach *code) {
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(&k->model, config);
    EACH (i, code->items)
        if (may_be_tuned(k) && ((*i)->says & SAYS_DEVICE_SIDE) == SAYS_DEVICE &&
            (*i)->head == (*i)->first && is_mutable_variable(*i))
            read_item(k, code, *i, build_program(k, &k->model, config, NULL).text);
}
