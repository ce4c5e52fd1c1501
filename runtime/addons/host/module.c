/* Loads a shared object from memory, so that no folder need allow programs to run. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "addons/host/fiber.h"
#include "addons/host/run.h"
#include "base/lock.h"

enum {
    DEFAULT_DYNAMIC_SHARED = 48 << 10
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kli_host_module *loaded;

static kl_status cannot_load(const char *cause) {
    return KLI_FAIL(KL_ERROR_DRIVER, "cannot load the kernel on the host: %s", cause);
}

/* The path names this process by its number, so that a debugger can open it too. The loader takes
 * a path that it knows for the same file, so the descriptor stays open, and one that the program
 * has closed is passed over. */
static kl_status open_library(const kli_image *image, kli_host_module *m) {
    char process[PATH_MAX];
    if ((m->file = memfd_create("kernel", MFD_CLOEXEC)) < 0 || !realpath("/proc/self", process) ||
        write(m->file, image->bytes, image->size) != (ssize_t)image->size)
        return cannot_load(strerror(errno));
    const char *path;
    for (void *known;; dlclose(known)) {
        KLI_NEED(path = kli_format(&m->arena, "%s/fd/%d", process, m->file));
        if (!(known = dlopen(path, RTLD_LAZY | RTLD_NOLOAD)))
            break;
        int higher = fcntl(m->file, F_DUPFD_CLOEXEC, m->file + 1);
        close(m->file);
        m->file = higher;
    }
    /* The sanitizer's runtime may come in with the module, and cannot leave again. */
    m->library = dlopen(path, RTLD_NOW | RTLD_LOCAL | (m->is_sanitized ? RTLD_NODELETE : 0));
    if (!m->library || !(m->entry = dlsym(m->library, "kli_entry")))
        return cannot_load(dlerror());
    return KL_OK;
}

static void look_for_sanitizer(void *scope) {
    static const char *const names[] = {
        "__sanitizer_start_switch_fiber", "__sanitizer_finish_switch_fiber",
        "__asan_poison_memory_region", "__asan_unpoison_memory_region"};
    static kli_sanitizer found;
    void *addresses[KLI_COUNT(names)];
    _Static_assert(sizeof addresses == sizeof found, "a name for each function");
    for (size_t i = 0; i < KLI_COUNT(names); i++)
        if (kli_asan || !(addresses[i] = dlsym(scope, names[i])))
            return;
    KLI_HOLD(&lock);
    if (!kli_asan) {
        kli_asan = memcpy(&found, addresses, sizeof found);
        kli_host_guard_allocations();
    }
}

static kl_status read_facts(kli_arena *scratch, const kli_image *image, kli_host_module *m) {
    kli_elf_symbols symbols = {0};
    KLI_TRY(kli_elf_read(scratch, image, &symbols));
    m->static_shared = kli_elf_static_shared(&symbols);
    m->dynamic_limit = DEFAULT_DYNAMIC_SHARED - (int)m->static_shared;
    const kli_elf_symbol *bound = kli_elf_find(&symbols, "__kl_max_threads");
    if (bound && bound->size >= sizeof m->max_threads)
        memcpy(&m->max_threads, bound->bytes, sizeof m->max_threads);
    if (m->max_threads < 1 || m->max_threads > KLI_HOST_MOST_THREADS)
        m->max_threads = KLI_HOST_MOST_THREADS;
    m->is_sanitized = kli_elf_find(&symbols, "kli_is_sanitized") != NULL;
    KLI_EACH (symbol, symbols) {
        kli_elf_symbol pointer = {.offset = symbol->offset, .size = symbol->size};
        if (strstr(symbol->name, KLI_POINTER))
            KLI_NEED((pointer.name = kli_strdup(&m->arena, symbol->name)) &&
                     KLI_PUSH(&m->arena, m->pointers, pointer));
    }
    KLI_EACH (symbol, symbols)
        if (m->is_sanitized && symbol->is_thread_local && !kli_equal(symbol->name, "__kl_gap"))
            KLI_NEED(KLI_PUSH(&m->arena, m->thread_locals,
                              (kli_elf_symbol){.offset = symbol->offset, .size = symbol->size}));
    return KL_OK;
}

static void destroy(kli_host_module *m) {
    if (m->library)
        dlclose(m->library);
    if (m->file >= 0)
        close(m->file);
    kli_arena_free(&m->arena);
    free(m);
}

static kl_status load(const kli_image *image, kli_host_module *m) {
    kli_arena scratch = {0};
    kl_status status = read_facts(&scratch, image, m);
    kli_arena_free(&scratch);
    KLI_TRY(status);
    KLI_TRY(open_library(image, m));
    look_for_sanitizer(RTLD_DEFAULT);
    if (m->is_sanitized)
        look_for_sanitizer(m->library);
    return m->is_sanitized && !kli_asan ? cannot_load("AddressSanitizer is missing") : KL_OK;
}

kl_status kli_host_load(const kli_image *image, kli_module *module, kl_function *function) {
    kli_host_module *m = calloc(1, sizeof *m);
    KLI_NEED(m);
    m->file = -1;
    m->carveout = -1;
    kl_status status = load(image, m);
    if (status != KL_OK) {
        destroy(m);
        return status;
    }
    KLI_HOLD(&lock);
    m->next = loaded;
    loaded = m;
    *module = m;
    *function = (kl_function)m;
    return KL_OK;
}

static kli_host_module **place_of(const void *module) {
    kli_host_module **at = &loaded;
    while (*at && *at != module)
        at = &(*at)->next;
    return at;
}

bool kli_host_has_loaded(kl_function function) {
    KLI_HOLD(&lock);
    return *place_of(function) != NULL;
}

void kli_host_unload(kli_module module) {
    kli_host_drain();
    pthread_mutex_t *held = kli_lock(&lock);
    *place_of(module) = ((kli_host_module *)module)->next;
    kli_unlock(&held);
    destroy(module);
}

kl_status kli_host_find_symbol(kli_module module, const char *name, void **address, size_t *size) {
    const kli_host_module *m = module;
    struct link_map *map;
    KLI_EACH (pointer, m->pointers) {
        if (!kli_equal(pointer->name, name) || dlinfo(m->library, RTLD_DI_LINKMAP, &map) != 0)
            continue;
        *address = (void *)(map->l_addr + pointer->offset);
        *size = pointer->size;
        return KL_OK;
    }
    for (const kli_variable *variable = m->entry->variables; variable->name; variable++) {
        if (!kli_equal(variable->name, name))
            continue;
        *address = (void *)variable->address;
        *size = variable->size;
        return KL_OK;
    }
    return KLI_FAIL(KL_ERROR_ARGUMENT, "the compiled kernel has no symbol '%s'", name);
}

/* The sanitizer leaves no gaps between thread-local variables, so their alignment does. */
void kli_host_guard_shared(const kli_host_module *module, bool is_guarded) {
    char *block = NULL;
    size_t size = 0;
    /* Looking one up makes this thread's copy of them all. */
    if (!dlsym(module->library, "__kl_anchor") ||
        dlinfo(module->library, RTLD_DI_TLS_DATA, &block) != 0 || !block)
        return;
    KLI_EACH (variable, module->thread_locals)
        if (variable->offset + variable->size > size)
            size = variable->offset + variable->size;
    (is_guarded ? kli_asan->poison : kli_asan->unpoison)(block, size);
    KLI_EACH (variable, module->thread_locals)
        kli_asan->unpoison(block + variable->offset, variable->size);
}
