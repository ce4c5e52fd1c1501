#include "addons/common/side_by_side.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "addons/common/compilers.h"
#include "addons/common/temporary.h"
#include "addons/common/threads.h"
#include "base/file.h"
#include "base/lexer.h"
#include "compile/exiting.h"
#include "compile/headers.h"
#include "compile/image.h"

enum {
    HEAVY_SOURCES = 256 << 10,
    LARGEST_FILE = 1 << 30
};

/* A request is a file of strings with their NULs, each after a letter that says what it is. */
enum {
    LIBRARY = 'L',
    INCLUDE_FOLDER = 'I',
    MISSING_HEADER = 'H',
    ARCHITECTURE = 'A',
    MAIN_TEXT = 'T',
    OPTION = 'O',
    NAME = 'N',
    MACRO = 'M',
    SOURCE = 'S' /* a name and a text in turn */
};

const char *kli_compiling_program;

static char installed[PATH_MAX];
static bool is_followed;
static atomic_bool has_forked;
static atomic_size_t heavy_here;

static void note_fork(void) {
    has_forked = true;
}

static void reset_in_child(void) {
    has_forked = false;
    heavy_here = 0;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(note_fork, NULL, reset_in_child);
    Dl_info self;
    const char *path = dladdr(installed, &self) && self.dli_fname ? self.dli_fname : "";
    char real[PATH_MAX];
    if (kli_starts_with(kli_path_name(path), "libkl.so") && (path = realpath(path, real)))
        snprintf(installed, sizeof installed, "%.*sklgen/kl-nvrtc",
                 (int)(kli_path_name(path) - path), path);
}

static const char *compiling_program(void) {
    return kli_compiling_program ? kli_compiling_program : installed;
}

/* Compute Sanitizer and Nsight Compute preload this to follow children. At exit it ends before our
 * threads do, and their posix_spawn or waitpid then crashes or hangs the program. */
static int follows_children(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    return kli_equal(kli_path_name(library->dlpi_name), "libTreeLauncherTargetInjection.so");
}

/* A preloaded library is there from the start; later, other threads may be loading theirs. */
__attribute__((constructor)) static void look_for_tools(void) {
    is_followed = dl_iterate_phdr(follows_children, NULL);
}

bool kli_can_compile_apart(void) {
    struct sigaction action;
    return !has_forked && !is_followed && sigaction(SIGCHLD, NULL, &action) == 0 &&
           (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) &&
           access(compiling_program(), X_OK) == 0;
}

bool kli_is_heavy_header(const char *name) {
    const kl_source *shim = kli_find_shim(name);
    return shim ? strstr(shim->text, "#include <cu") != NULL : !kli_starts_with(name, KLI_EMBEDDED);
}

static bool includes_heavy_header(kli_arena *arena, const char *text) {
    kli_lexer lexer = {.at = text};
    for (kli_token token; (token = kli_lex(&lexer)).kind != KLI_TOKEN_END;) {
        const char *name = token.kind == KLI_TOKEN_HEADER && token.length > 2
                               ? kli_strndup(arena, token.start + 1, token.length - 2)
                               : NULL;
        if (name && kli_is_heavy_header(name))
            return true;
    }
    return false;
}

/* Starting a process costs as much as two plain kernels. */
static bool is_heavy(const kli_program *program) {
    KLI_SCRATCH(arena);
    size_t size = 0;
    for (const kl_source *file = program->sources; file->name; file++)
        if ((size += strlen(file->text)) > HEAVY_SOURCES ||
            includes_heavy_header(&arena, file->text))
            return true;
    return includes_heavy_header(&arena, program->text);
}

/* An answer counts only if it was made with our own stand-in headers: the program may be of
 * another version. */
static kli_hash key_of_answer(void) {
    kli_hash key = {0};
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        kli_hash_add_string(&key, shim->text);
    kli_hash_add_string(&key, KLI_VERSION);
    return key;
}

static void put(kli_text *request, char kind, const char *text) {
    kli_text_append(request, &kind, 1);
    kli_text_append(request, text, strlen(text) + 1);
}

static void put_each(kli_text *request, char kind, const kli_strings *strings) {
    KLI_EACH (string, *strings)
        put(request, kind, *string);
}

static kl_status write_file(kli_arena *arena, const char *folder, const char *name,
                            const kli_text *text) {
    const char *path = kli_path_join(arena, folder, name);
    KLI_NEED(path && !text->failed);
    return kli_replace_file(path, text->bytes, text->length);
}

static kl_status read_file(kli_arena *arena, const char *folder, const char *name, char **bytes,
                           size_t *size) {
    const char *path = kli_path_join(arena, folder, name);
    KLI_NEED(path);
    return kli_read_file(arena, path, LARGEST_FILE, bytes, size);
}

static kl_status ask(kli_arena *arena, const char *folder, const kli_text *request,
                     kli_image *image, const char **log) {
    KLI_TRY(write_file(arena, folder, "request", request));
    const char *words[] = {compiling_program(), KLI_SERVE_OPTION, folder, NULL};
    const char *output = kli_path_join(arena, folder, "image");
    kli_text said = {.arena = arena};
    KLI_NEED(output);
    char *bytes;
    size_t size;
    if (kli_run_compiler(arena, &(kli_strings){words, 3, 0}, NULL, output, "", &said) != KL_OK ||
        read_file(arena, folder, "image", &bytes, &size) != KL_OK ||
        !kli_image_decode(arena, bytes, size, key_of_answer(), image))
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "%s gave no answer", compiling_program());
    *log = kli_text_string(&said);
    KLI_TRY(read_file(arena, folder, "text", (char **)&image->ptx, &size));
    return image->size ? KL_OK : KLI_FAIL(KL_ERROR_COMPILE, "%s", image->ptx);
}

static kl_status compile_apart(kli_arena *arena, const kli_toolkit *toolkit,
                               const kli_program *program, const char *architecture,
                               kli_image *image, const char **log) {
    KLI_SCRATCH(scratch);
    kli_text request = {.arena = &scratch};
    put(&request, LIBRARY, toolkit->nvrtc);
    put_each(&request, INCLUDE_FOLDER, &toolkit->includes);
    if (toolkit->missing_header)
        put(&request, MISSING_HEADER, toolkit->missing_header);
    put(&request, ARCHITECTURE, architecture);
    put(&request, MAIN_TEXT, program->text);
    put_each(&request, OPTION, &program->options);
    put_each(&request, NAME, &program->names);
    put_each(&request, MACRO, &program->macros);
    for (const kl_source *file = program->sources; file->name; file++) {
        put(&request, SOURCE, file->name);
        put(&request, SOURCE, file->text);
    }
    kli_temporary folder;
    if (!kli_temporary_create(&folder, kli_temporary_parent(&scratch), "kl-nvrtc", 0700))
        return kli_cannot("create", "a temporary folder");
    kl_status status = ask(arena, folder.path, &request, image, log);
    kli_temporary_remove(&folder);
    return status;
}

/* An exit handler or a destructor may launch after this process's NVRTC has shut down. */
static kl_status compile_here(kli_arena *arena, const kli_toolkit *toolkit,
                              const kli_program *program, const char *architecture,
                              kli_image *image, const char **log) {
    kl_status status = kli_nvrtc_compile(arena, toolkit, program, architecture, image, log);
    if (status == KL_ERROR_NO_COMPILER && kli_nvrtc_has_ended() && kli_can_compile_apart())
        return compile_apart(arena, toolkit, program, architecture, image, log);
    return status;
}

kl_status kli_compile_side_by_side(kli_arena *arena, const kli_toolkit *toolkit,
                                   const kli_program *program, const char *architecture,
                                   kli_image *image, const char **log) {
    *log = "";
    if (kli_is_abandoned)
        return compile_apart(arena, toolkit, program, architecture, image, log);
    if (!is_heavy(program))
        return compile_here(arena, toolkit, program, architecture, image, log);
    kl_status status;
    if (heavy_here++ && kli_can_compile_apart()) {
        heavy_here--;
        status = compile_apart(arena, toolkit, program, architecture, image, log);
        if (status == KL_OK || status == KL_ERROR_COMPILE)
            return status;
        heavy_here++;
    }
    status = compile_here(arena, toolkit, program, architecture, image, log);
    heavy_here--;
    return status;
}

/* The answer is an image and its PTX, or an empty image and why the source is rejected. */
static kl_status answer(kli_arena *arena, const char *folder) {
    char *request;
    size_t size;
    KLI_TRY(read_file(arena, folder, "request", &request, &size));
    kli_strings of[UCHAR_MAX + 1] = {0};
    for (const char *at = request; at < request + size; at += strlen(at) + 1)
        KLI_NEED(KLI_PUSH(arena, of[(unsigned char)*at], at + 1));
    kl_source *sources = KLI_NEW(arena, kl_source, of[SOURCE].count / 2 + 1);
    KLI_NEED(sources && of[LIBRARY].count && of[ARCHITECTURE].count && of[MAIN_TEXT].count);
    for (size_t i = 0; i < of[SOURCE].count / 2; i++)
        sources[i] = (kl_source){of[SOURCE].items[2 * i], of[SOURCE].items[2 * i + 1]};
    static kli_toolkit toolkit;
    toolkit = (kli_toolkit){.nvrtc = of[LIBRARY].items[0],
                            .includes = of[INCLUDE_FOLDER],
                            .missing_header =
                                of[MISSING_HEADER].count ? of[MISSING_HEADER].items[0] : NULL};
    const kli_program program = {sources, of[MAIN_TEXT].items[0], of[OPTION], .names = of[NAME],
                                 .macros = of[MACRO]};
    kli_image image;
    const char *log;
    kl_status status =
        kli_nvrtc_compile(arena, &toolkit, &program, of[ARCHITECTURE].items[0], &image, &log);
    if (status == KL_ERROR_COMPILE)
        image = (kli_image){.bytes = "", .ptx = kli_strdup(arena, kl_last_error())};
    else
        KLI_TRY(status);
    kli_text encoded = {.arena = arena};
    KLI_TRY(kli_image_encode(&image, key_of_answer(), &encoded));
    KLI_TRY(kli_write_in(arena, folder, "text", image.ptx));
    fputs(log, stderr);
    return write_file(arena, folder, "image", &encoded);
}

static void serve(size_t unused, void *folder) {
    (void)unused;
    KLI_SCRATCH(arena);
    if (answer(&arena, *(const char **)folder) != KL_OK)
        *(const char **)folder = NULL;
}

int kli_serve_compile(const char *folder) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    kli_for_each_in_parallel(1, serve, (void *)&folder);
    return folder == NULL;
}
