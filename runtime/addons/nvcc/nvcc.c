#include "addons/nvcc/nvcc.h"

#include <errno.h>
#include <stdlib.h>

#include "addons/common/compilers.h"
#include "addons/common/temporary.h"
#include "base/environment.h"
#include "base/file.h"
#include "compile/headers.h"
#include "compile/nvrtc.h"
#include "cuda/backend.h"

enum {
    LARGEST_FILE = 1 << 30
};

#define NAME "__kl_name_"

/* nvcc does not know these, and has no need of them. */
static const char for_nvrtc_alone[] =
    "compiler default-device device-as-default-execution-space device-int128 device-float128 "
    "minimal no-cache no-source-include pch pch-dir pch-verbose pch-messages modify-stack-limit "
    "builtin-move-forward builtin-initializer-list";

/* These only allow what NVRTC allows unasked. */
#define AS_NVRTC "--expt-relaxed-constexpr --extended-lambda"

static kl_status look_under(kli_arena *arena, const char *root, kli_hash *identity,
                            const char **path) {
    if (*path || !root)
        return KL_OK;
    const char *candidate = kli_path_join(arena, root, "bin/nvcc");
    KLI_NEED(candidate);
    *path = kli_identify_program(candidate, identity) ? candidate : NULL;
    return KL_OK;
}

kl_status kli_nvcc_find(kli_arena *arena, const char **path, kli_hash *identity) {
    const char *named = kli_environment_text(arena, "CUDACXX");
    *path = NULL;
    if (named) {
        KLI_TRY(kli_find_program(arena, named, identity, path));
        return *path ? KL_OK
                     : KLI_FAIL(KL_ERROR_NO_COMPILER,
                                "nvcc was not found: CUDACXX is '%s', which is no program", named);
    }
    KLI_TRY(look_under(arena, kli_environment_text(arena, "CUDA_HOME"), identity, path));
    KLI_TRY(look_under(arena, kli_environment_text(arena, "CUDA_PATH"), identity, path));
    KLI_TRY(look_under(arena, KLI_BUILD_TOOLKIT, identity, path));
    KLI_TRY(look_under(arena, "/usr/local/cuda", identity, path));
    if (!*path)
        KLI_TRY(kli_find_program(arena, "nvcc", identity, path));
    return *path ? KL_OK
                 : KLI_FAIL(KL_ERROR_NO_COMPILER,
                            "nvcc was not found under CUDA_HOME, CUDA_PATH, /usr/local/cuda or "
                            "PATH; set CUDACXX to it");
}

/* The macros of -D precede nvcc's own headers, as on its command line. There, a shell would read
 * them. nvcc tells no lowered names, so a variable points to each. */
static kl_status write_program(kli_arena *arena, const kli_program *program, const char *folder) {
    kli_text defines = {.arena = arena};
    kli_text_add(&defines, "#define __KLGEN_NVCC__ 1\n");
    KLI_EACH (define, program->defines) {
        size_t length = strcspn(*define, "=");
        kli_text_format(&defines, "#undef %.*s\n#define %.*s %s /**/\n",
                        (int)strcspn(*define, "=("), *define, (int)length, *define,
                        (*define)[length] ? *define + length + 1 : "1");
    }
    KLI_TRY(kli_write_in(arena, folder, "defines.h", kli_text_string(&defines)));
    kli_text text = {.arena = arena};
    kli_text_format(&text, "%s\n#line 1 \"" KLI_PROGRAM_NAME "\"\n", program->text);
    for (size_t i = 0; i < program->names.count; i++)
        kli_text_format(&text, "extern \"C\" { __device__ void *" NAME "%zu = (void *)(%s); }\n", i,
                        program->names.items[i]);
    KLI_TRY(kli_write_in(arena, folder, "program.cu", kli_text_string(&text)));
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        if (kli_starts_with(shim->name, "kl_"))
            KLI_TRY(kli_write_in(arena, folder, shim->name, shim->text));
    return kli_write_sources(arena, program, folder);
}

/* nvcc hands its arguments to a shell. */
static kl_status check_option(const char *option) {
    return strpbrk(option, "$`;&|<>()\"'\\\n")
               ? KLI_FAIL(KL_ERROR_COMPILE, "the option '%s' is not safe to give to nvcc", option)
               : KL_OK;
}

static kl_status add_options(kli_arena *arena, const kli_program *program, const char *architecture,
                             kli_strings *command) {
    const char *standard = "c++17";
    const char *virtual = NULL; /* an older architecture that the code is to see */
    for (size_t i = 0; i < program->options.count; i++) {
        const char *option = program->options.items[i];
        KLI_TRY(check_option(option));
        const char *start = option + strspn(option, "-");
        const char *name = kli_strndup(arena, start, strcspn(start, "= "));
        KLI_NEED(name);
        const char *value = start + strlen(name) + strspn(start + strlen(name), "= ");
        bool is_ours = kli_is_one_of(name, "std arch gpu-architecture");
        if (is_ours && !*value && i + 1 < program->options.count)
            KLI_TRY(check_option(value = program->options.items[++i]));
        if (kli_equal(name, "std"))
            standard = value;
        else if (is_ours && kli_starts_with(value, "compute_"))
            virtual = value + strlen("compute_");
        else if (is_ours)
            architecture = value + strcspn(value, "0123456789");
        else if (!kli_is_one_of(name, for_nvrtc_alone))
            KLI_NEED(KLI_PUSH(arena, *command, option));
    }
    const char *own =
        kli_format(arena,
                   "-std=%s -arch=compute_%s -code=sm_%s -Xcompiler=-include,defines.h " AS_NVRTC
                   " -I. -I" KLI_SOURCES_FOLDER,
                   standard, virtual ? virtual : architecture, architecture);
    KLI_NEED(own);
    return kli_split(arena, own, " ", command);
}

/* Reads "__kl_name_0 = lowered;" or "__kl_name_0 = generic(lowered);", and blanks its line: ptxas
 * makes other code for a kernel whose address is taken. */
static kl_status take_name(kli_arena *arena, size_t index, char *ptx, kli_image *image) {
    const char *head = kli_format(arena, " " NAME "%zu = ", index);
    KLI_NEED(head);
    char *line = strstr(ptx, head);
    if (!line)
        return KLI_FAIL(KL_ERROR_COMPILE, "nvcc's output lacks the kernel or one of its symbols");
    const char *at = line + strlen(head);
    at += kli_starts_with(at, "generic(") ? strlen("generic(") : 0;
    const char *name = kli_strndup(arena, at, strcspn(at, ");"));
    KLI_NEED(name && KLI_PUSH(arena, image->lowered_names, name));
    while (line > ptx && line[-1] != '\n')
        line--;
    memset(line, ' ', strcspn(line, "\n"));
    return KL_OK;
}

/* Makes program.`kind` of program.`from`, and reads it. */
static kl_status translate(kli_arena *arena, const char *folder, const kli_strings *start,
                           const char *from, const char *kind, kli_nvcc_output *output,
                           char **bytes) {
    kli_strings command = {0};
    KLI_EACH (word, *start)
        KLI_NEED(KLI_PUSH(arena, command, *word));
    const char *rest = kli_format(arena, "-%s program.%s -o program.%s", kind, from, kind);
    const char *made = kli_format(arena, "%s/program.%s", folder, kind);
    KLI_NEED(rest && made);
    KLI_TRY(kli_split(arena, rest, " ", &command));
    kli_text log = {.arena = arena};
    kl_status status = kli_run_compiler(arena, &command, folder, made, "", &log);
    const char *both = kli_format(arena, "%s%s", output->log, log.length ? log.bytes : "");
    output->log = both ? both : "";
    KLI_TRY(status);
    return kli_read_file(arena, made, LARGEST_FILE, bytes, &output->image.size);
}

static kl_status compile_in(kli_arena *arena, const char *folder, const kli_strings *command,
                            const kli_program *program, kli_nvcc_output *output) {
    char *ptx;
    KLI_TRY(write_program(arena, program, folder));
    KLI_TRY(translate(arena, folder, command, "cu", "ptx", output, &ptx));
    KLI_TRY(kli_refuse_redefinitions(arena, program, output->log));
    for (size_t i = 0; i < program->names.count; i++)
        KLI_TRY(take_name(arena, i, ptx, &output->image));
    output->ptx = ptx;
    const char *release = strstr(ptx, ", release ");
    output->cuda_major = release ? (int)strtol(release + strlen(", release "), NULL, 10) : 0;
    KLI_TRY(kli_write_in(arena, folder, "program.ptx", ptx));
    return translate(arena, folder, command, "ptx", "cubin", output, (char **)&output->image.bytes);
}

kl_status kli_nvcc_compile(kli_arena *arena, const kli_program *program, const char *architecture,
                           kli_nvcc_output *output) {
    *output = (kli_nvcc_output){.log = ""};
    const char *nvcc;
    char real[PATH_MAX];
    kli_strings command = {0};
    KLI_TRY(kli_nvcc_find(arena, &nvcc, &(kli_hash){0}));
    /* It runs in another folder, and finds its parts from its own path. */
    KLI_NEED(KLI_PUSH(arena, command, realpath(nvcc, real) ? real : nvcc));
    KLI_TRY(add_options(arena, program, architecture, &command));
    const char *parent = kli_temporary_parent(arena);
    kli_temporary folder;
    if (!kli_temporary_create(&folder, parent, "kl-nvcc", 0700))
        return KLI_FAIL(KL_ERROR_FILE, "cannot create a folder in %s to compile in: %s", parent,
                        strerror(errno));
    kl_status status = compile_in(arena, folder.path, &command, program, output);
    kli_temporary_remove(&folder);
    return status;
}

static kl_status identify_compiler(const kli_device *device, kli_hash *identity) {
    KLI_SCRATCH(arena);
    const char *path;
    *identity = (kli_hash){(uint64_t)device->attributes[KLI_COMPUTE_CAPABILITY], 0};
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        kli_hash_add_string(identity, shim->text);
    static const char *const settings[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"};
    for (size_t i = 0; i < KLI_COUNT(settings); i++)
        kli_hash_add_string(identity, kli_environment_text(&arena, settings[i]));
    return kli_nvcc_find(&arena, &path, identity);
}

static kl_status compile(kli_arena *arena, const kli_program *program, const kli_device *device,
                         kli_image *image, const char **log) {
    const char *architecture =
        kli_format(arena, "%d", (int)device->attributes[KLI_COMPUTE_CAPABILITY]);
    KLI_NEED(architecture);
    kli_nvcc_output output;
    kl_status status = kli_nvcc_compile(arena, program, architecture, &output);
    *log = output.log;
    *image = output.image;
    return status == KL_OK ? kli_ptx_read(arena, output.ptx, image) : status;
}

const kli_backend kli_nvcc_backend = {.identify_compiler = identify_compiler, .compile = compile};
