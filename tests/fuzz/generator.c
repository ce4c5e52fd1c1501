/* Specs and pragmas, as far as klgen takes them without libclang. */
#include "fuzz.h"
#include "klgen/spec/build.h"
#include "klgen/spec/entry.h"
#include "klgen/spec/pragmas.h"
#include "klgen/spec/unit.h"
#include "spec/config.h"

static unit *open_unit(const char *path) {
    static settings s;
    if (!s.architectures.count)
        PUSH(s.architectures, "90");
    return unit_open(&s, path);
}

static void resolve(unit *u, node *entry) {
    kernel *k = NEW(kernel, 1);
    *k = (kernel){.unit = u, .name = "axpy", .at = entry->at, .entry = entry};
    read_entry(k);
    kli_model model;
    kli_value config[KLI_MAX_TUNABLES];
    build_model(k, &(stand_in){.kernel = k}, &model);
    kli_config_default(&model, config);
    build_program(k, &model, config, NULL);
}

static void specs(const char *bytes, size_t size) {
    static const char source[] =
        "template <class T, int N> __global__ void axpy(int n, T *x) { ITEMS; }";
    fuzz_write("input.cu", source, strlen(source));
    fuzz_write("input.yaml", bytes, size);
    unit *u = open_unit("input.yaml");
    const node *kernels = as_map(node_get(u->spec, "kernels"), "kernels");
    EACH (entry, kernels->values)
        if ((*entry)->kind == NODE_MAP)
            resolve(u, node_merge(node_get(u->spec, "defaults"), *entry));
}

static void sources(const char *bytes, size_t size) {
    fuzz_write("input.cu", bytes, size);
    unit *u = open_unit("input.cu");
    EACH (i, u->outline->items) {
        node *entry = (*i)->says & SAYS_GLOBAL ? read_pragmas(pragma_lines(*i)).entry : NULL;
        if (entry)
            resolve(u, entry);
    }
}

const fuzz_target fuzz_targets[] = {{"specs", specs}, {"pragmas", sources}, {0}};
