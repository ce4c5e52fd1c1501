#include "addons/intercept/registry.h"

#include "addons/intercept/names.h"

enum {
    BUCKET_BITS = 12
};

typedef struct entry {
    const void *key;
    void *value;
    struct entry *next;
} entry;

typedef _Atomic(entry *) table[1 << BUCKET_BITS];

typedef struct mark {
    const void *variable;
    const char *path;
} mark;

pthread_mutex_t kli_registry_lock = PTHREAD_MUTEX_INITIALIZER;
kli_arena kli_registry_arena;

static table functions, symbols;
static KLI_LIST(kli_fat_binary *) modules;
static KLI_LIST(mark) marks;
static kl_intercepted_file *files;

static _Atomic(entry *) *bucket_of(table t, const void *key) {
    return &t[(uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static void *find(table t, const void *key) {
    const entry *e = *bucket_of(t, key);
    while (e && e->key != key)
        e = e->next;
    return e ? e->value : NULL;
}

/* The newest is found first, since a library may be loaded where another was. */
static bool add(table t, const void *key, void *value) {
    entry *e = KLI_NEW(&kli_registry_arena, entry, 1);
    if (e) {
        *e = (entry){key, value, *bucket_of(t, key)};
        *bucket_of(t, key) = e;
    }
    return e != NULL;
}

kli_host_function *kli_find_function(const void *host_or_handle) {
    return find(functions, host_or_handle);
}

kli_symbol *kli_find_symbol(const void *host) {
    return find(symbols, host);
}

static kli_fat_binary *module_for(const kl_cudart *cudart, void **handle) {
    for (size_t i = modules.count; i-- > 0;)
        if (modules.items[i]->handle == handle)
            return modules.items[i];
    kli_fat_binary *module = KLI_NEW(&kli_registry_arena, kli_fat_binary, 1);
    if (!module || !KLI_PUSH(&kli_registry_arena, modules, module))
        return NULL;
    module->handle = handle;
    module->cudart = cudart;
    return module;
}

void kl_intercept_function(const kl_cudart *cudart, void **module, const void *host,
                           const char *name) {
    KLI_HOLD(&kli_registry_lock);
    kli_host_function *function = KLI_NEW(&kli_registry_arena, kli_host_function, 1);
    kli_host_function *earlier = kli_find_function(host);
    if (!function || !(function->module = module_for(cudart, module)))
        return;
    function->host = host;
    function->name = name;
    function->cache_config = -1;
    function->twin = earlier && earlier->module->handle ? earlier : NULL;
    add(functions, host, function);
}

void kl_intercept_handle(const void *handle, const void *host) {
    KLI_HOLD(&kli_registry_lock);
    if (kli_find_function(host))
        add(functions, handle, kli_find_function(host));
}

void kl_intercept_variable(const kl_cudart *cudart, void **handle, const void *host,
                           const char *name, size_t size, bool is_constant) {
    KLI_HOLD(&kli_registry_lock);
    kli_fat_binary *module = module_for(cudart, handle);
    kli_symbol *symbol = KLI_NEW(&kli_registry_arena, kli_symbol, 1);
    if (!module || !symbol)
        return;
    *symbol = (kli_symbol){module, host, kli_source_name(&kli_registry_arena, name), size,
                           .is_constant = is_constant};
    if (!symbol->name || !KLI_PUSH(&kli_registry_arena, module->symbols, symbol) ||
        !add(symbols, host, symbol))
        module->is_off = true;
}

void kl_intercept_unload(void **handle) {
    KLI_HOLD(&kli_registry_lock);
    KLI_EACH (module, modules) {
        if ((*module)->handle == handle) {
            (*module)->handle = NULL;
            (*module)->is_off = true;
        }
    }
}

void kl_intercept_attribute(const void *host, int cache_config) {
    kli_host_function *function = kli_find_function(host);
    if (function && cache_config >= 0)
        function->cache_config = cache_config;
    if (function)
        function->settings_version++;
}

void kl_intercept_mark(const void *variable, const char *path) {
    KLI_HOLD(&kli_registry_lock);
    const char *copy = kli_strdup(&kli_registry_arena, path);
    if (copy)
        (void)KLI_PUSH(&kli_registry_arena, marks, (mark){variable, copy});
}

void kl_intercept_register(kl_intercepted_file *file) {
    KLI_HOLD(&kli_registry_lock);
    file->next = files;
    files = file;
}

void kl_intercept_unregister(kl_intercepted_file *file) {
    KLI_HOLD(&kli_registry_lock);
    kl_intercepted_file **link = &files;
    while (*link && *link != file)
        link = &(*link)->next;
    if (*link)
        *link = file->next;
}

static const char *without_dots(const char *path) {
    while (kli_starts_with(path, "./"))
        path += strlen("./");
    return path;
}

/* A file that is built twice, perhaps with other flags, cannot be told from its twin. */
static const kl_intercepted_file *file_named(const char *path) {
    const kl_intercepted_file *found = NULL;
    size_t count = 0;
    for (const kl_intercepted_file *file = files; file; file = file->next) {
        bool is_it = kli_equal(without_dots(file->path), without_dots(path));
        found = is_it ? file : found;
        count += is_it;
    }
    return count == 1 ? found : NULL;
}

const kl_intercepted_file *kli_next_file(const kli_fat_binary *module, size_t *position) {
    while (*position < marks.count) {
        const mark *m = &marks.items[(*position)++];
        const kli_symbol *symbol = kli_find_symbol(m->variable);
        const kl_intercepted_file *file =
            symbol && symbol->module == module ? file_named(m->path) : NULL;
        if (file)
            return file;
    }
    return NULL;
}

kl_status kli_module_of_group(uint64_t group, kli_fat_binary **found) {
    *found = NULL;
    KLI_EACH (m, marks) {
        const kl_intercepted_file *file = file_named(m->path);
        kli_symbol *symbol =
            file && file->variable_group == group ? kli_find_symbol(m->variable) : NULL;
        if (!symbol || !symbol->module->handle || symbol->module == *found)
            continue;
        if (*found)
            return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                            "the program has two copies of %s, each with its own variables",
                            m->path);
        *found = symbol->module;
    }
    return KL_OK;
}
