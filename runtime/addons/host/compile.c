/* Preprocesses the program, rewrites it, and builds it into a shared object. */
#include "addons/host/compile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "addons/common/compilers.h"
#include "addons/common/spelling.h"
#include "addons/common/temporary.h"
#include "base/file.h"
#include "base/settings.h"

enum {
    LARGEST_FILE = 1 << 30,
    MOST_STATIC_SHARED = 48 << 10,
    /* The rewriting drops alignas, and no GPU asks for more. */
    SHARED_ALIGNMENT = 1024,
    /* Past any variable's size, so that there is a gap to poison after each. */
    SANITIZED_SHARED_ALIGNMENT = 64 << 10
};

/* The checks call the prelude, not a sanitizer's library. */
static const char common_flags[] =
    "-fPIC -fvisibility=hidden -fno-exceptions -fno-rtti -fno-threadsafe-statics "
    "-fno-strict-aliasing -fno-math-errno -ffp-contract=off -fno-stack-protector "
    "-fsanitize=integer-divide-by-zero,float-cast-overflow,shift-exponent,return "
    "-fdiagnostics-color=never";
static const char link_flags[] =
    "-shared -pipe -ffunction-sections -fdata-sections -nodefaultlibs "
    "-Wl,--gc-sections,--sort-section=alignment -Wno-narrowing -Wno-attributes -Wno-psabi";
/* A frame is limited as a GPU thread's local memory is. */
static const char gcc_flags[] = "-fwhole-program -fpermissive -Werror=frame-larger-than=524288";
static const char clang_flags[] = "-Wframe-larger-than=524288 -Werror=frame-larger-than "
                                  "-Wno-unused-command-line-argument -Wno-pass-failed";
static const char *const build_flags[] = {
    [KL_HOST_BUILD_FAST] = "-O2 -g1",
    [KL_HOST_BUILD_DEBUG] = "-O0 -g -fsanitize=null,alignment",
    [KL_HOST_BUILD_ADDRESS] = "-O0 -g -fsanitize=null,alignment,address -D__KL_ADDRESS",
};

typedef struct build {
    kli_arena *arena;
    const kli_program *program;
    kli_host_options options;
    kli_strings compiler;
    const char *folder, *library;
    bool is_clang;
    kli_text log;
} build;

/* Weak, since a background thread must not call dlsym. */
extern void has_asan(void) __asm__("__asan_init") __attribute__((weak, visibility("default")));
extern void has_tsan(void) __asm__("__tsan_init") __attribute__((weak, visibility("default")));

/* A program may hold only one copy of the sanitizer's runtime. */
static const char *libraries_for(kl_host_build kind) {
    if (kind != KL_HOST_BUILD_ADDRESS)
        return "-Wl,-z,defs -lm -lc -lgcc";
    return has_asan ? "-lm -lc -lgcc" : "-lasan -lm -lc -lgcc";
}

kl_status kli_host_identify_compiler(const kli_device *device, kli_hash *identity) {
    (void)device;
    kl_host_build kind = (kl_host_build)kli_setting(KLI_HOST_BUILD).number;
    struct utsname system = {0};
    uname(&system);
    *identity = (kli_hash){0};
    kli_hash_add_strings(identity, KL_STRINGS(KLI_HOST_SOURCES_HASH, system.machine,
                                              build_flags[kind], libraries_for(kind)));
    kli_host_hash_headers(identity);
    kli_arena arena = {0};
    kl_status status = kli_cxx_find(&arena, &(kli_strings){0}, identity);
    kli_arena_free(&arena);
    return status;
}

static kl_status write_main(build *b, const char *path) {
    const kli_strings *names = &b->program->names;
    kli_text text = {.arena = b->arena};
    kli_text_format(&text, "#define __CUDA_ARCH__ %d0\n#include <kl_host.h>\n",
                    b->options.architecture);
    KLI_EACH (name, b->options.undefined)
        kli_text_format(&text, "#undef %s\n", *name);
    kli_text_format(&text, "%s\n#line 1 \"" KLI_PROGRAM_NAME "\"\n", b->program->text);
    kli_text_format(&text, "constexpr auto __kl_kernel = +%s;\n__KL_EXPORT(", names->items[0]);
    for (size_t i = 1; i < names->count; i++) {
        kli_text_add(&text, "__kl::variable(");
        kli_text_quote(&text, names->items[i], strlen(names->items[i]));
        kli_text_format(&text, ", %s), ", names->items[i]);
    }
    kli_text_add(&text, "{})\n");
    KLI_NEED(!text.failed);
    return kli_replace_file(path, text.bytes, text.length);
}

/* `words` are single arguments, which may hold spaces; `flags` is split. */
static kl_status run(build *b, const char *const *words, const char *flags, const char *output) {
    kli_strings command = {0};
    KLI_EACH (word, b->compiler)
        KLI_NEED(KLI_PUSH(b->arena, command, *word));
    const char *shared = kli_format(b->arena, "%s %s %s -o", b->options.standard, common_flags,
                                    build_flags[b->options.build]);
    KLI_NEED(shared && flags);
    KLI_TRY(kli_split(b->arena, shared, " ", &command));
    KLI_NEED(KLI_PUSH(b->arena, command, output));
    for (; *words; words++)
        KLI_NEED(KLI_PUSH(b->arena, command, *words));
    KLI_TRY(kli_split(b->arena, flags, " ", &command));
    return kli_run_compiler(b->arena, &command, NULL, output, ", for the host location", &b->log);
}

static kl_status preprocess(build *b, const char *output) {
    const char *own = kli_path_join(b->arena, b->folder, KLI_SOURCES_FOLDER);
    const char *source = kli_path_join(b->arena, b->folder, "program.cpp");
    KLI_NEED(own && source);
    KLI_TRY(kli_write_sources(b->arena, b->program, b->folder));
    KLI_TRY(kli_host_write_headers(b->arena, b->program, b->library));
    KLI_TRY(write_main(b, source));
    KLI_TRY(run(b, KL_STRINGS("-I", own, "-isystem", b->library, source), "-E", output));
    KLI_TRY(kli_refuse_redefinitions(b->arena, b->program, kli_text_string(&b->log)));

    char *text;
    size_t size;
    kli_text rewritten = {.arena = b->arena};
    bool is_sanitized = b->options.build == KL_HOST_BUILD_ADDRESS;
    KLI_TRY(kli_read_file(b->arena, output, LARGEST_FILE, &text, &size));
    b->is_clang = strstr(text, "struct compiled_by_clang;") != NULL;
    KLI_TRY(kli_host_rewrite(b->arena, text, b->library,
                             is_sanitized ? SANITIZED_SHARED_ALIGNMENT : SHARED_ALIGNMENT,
                             &rewritten));
    return kli_replace_file(output, rewritten.bytes, rewritten.length);
}

static kl_status describe_image(build *b, kli_image *image) {
    kli_elf_symbols symbols = {0};
    KLI_TRY(kli_elf_read(b->arena, image, &symbols));
    size_t shared = kli_elf_static_shared(&symbols);
    if (shared > MOST_STATIC_SHARED)
        return KLI_FAIL(KL_ERROR_COMPILE,
                        "the kernel has %zu bytes of static shared memory, past the %d of a GPU",
                        shared, MOST_STATIC_SHARED);
    const kli_elf_symbol *table = kli_elf_find(&symbols, "kli_parameters");
    if (!table)
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "the C++ compiler's output lacks the kernel");
    uint32_t size;
    for (size_t at = 0; at + sizeof size <= table->size; at += sizeof size) {
        memcpy(&size, table->bytes + at, sizeof size);
        if (!size)
            break;
        KLI_NEED(KLI_PUSH(b->arena, image->parameter_sizes, size));
    }
    KLI_EACH (name, b->program->names) {
        const char *copy = kli_strdup(b->arena, *name);
        KLI_NEED(copy && KLI_PUSH(b->arena, image->lowered_names, copy));
    }
    KLI_EACH (symbol, symbols)
        if (strstr(symbol->name, KLI_POINTER) && !kli_starts_with(symbol->name, "__odr"))
            KLI_NEED(KLI_PUSH(b->arena, image->lowered_names, symbol->name));
    return KL_OK;
}

static kl_status build_in_folder(build *b, kli_image *image) {
    const char *source = kli_path_join(b->arena, b->folder, "program.ii");
    const char *output = kli_path_join(b->arena, b->folder, "program.so");
    KLI_NEED(source && output && (b->library = kli_path_join(b->arena, b->folder, "library")));
    KLI_TRY(preprocess(b, source));
    KLI_TRY(run(b, KL_STRINGS(source),
                kli_format(b->arena, "%s %s %s", link_flags, b->is_clang ? clang_flags : gcc_flags,
                           libraries_for(b->options.build)),
                output));
    char *bytes;
    *image = (kli_image){0};
    KLI_TRY(kli_read_file(b->arena, output, LARGEST_FILE, &bytes, &image->size));
    image->bytes = bytes;
    return describe_image(b, image);
}

kl_status kli_host_compile(kli_arena *arena, const kli_program *program, const kli_device *device,
                           kli_image *image, const char **log) {
    (void)device;
    *log = "";
    build b = {.arena = arena, .program = program, .log = {.arena = arena}};
    KLI_TRY(kli_host_read_options(arena, &program->options, &b.options));
    if (b.options.build == KL_HOST_BUILD_ADDRESS && has_tsan)
        return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                        "a program that has ThreadSanitizer cannot have AddressSanitizer too");
    KLI_TRY(kli_cxx_find(arena, &b.compiler, &(kli_hash){0}));
    const char *parent = kli_temporary_parent(arena);
    kli_temporary folder;
    if (!kli_temporary_create(&folder, parent, "kl-host", 0700))
        return KLI_FAIL(KL_ERROR_FILE, "cannot create a folder in %s to compile in: %s", parent,
                        strerror(errno));
    b.folder = folder.path;
    kl_status status = build_in_folder(&b, image);
    kli_temporary_remove(&folder);
    if (b.log.length && !b.log.failed)
        *log = b.log.bytes;
    return status;
}
