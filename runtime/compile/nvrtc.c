#include "compile/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/lock.h"
#include "compile/exiting.h"
#include "compile/headers.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(Version) X(GetErrorString) X(GetNumSupportedArchs) X(GetSupportedArchs) X(CreateProgram)     \
    X(DestroyProgram) X(AddNameExpression) X(CompileProgram) X(GetProgramLogSize) X(GetProgramLog) \
    X(GetLoweredName) X(GetPTXSize) X(GetPTX) X(GetCUBINSize) X(GetCUBIN)
/* clang-format on */

enum {
    MOST_ARCHITECTURES = 64
};

#define MEMBER(name) __typeof__(nvrtc##name) *name;
typedef struct kli_nvrtc {
    FUNCTIONS(MEMBER)
    const kli_toolkit *toolkit;
    int version; /* 1209 for 12.9 */
    int architectures[MOST_ARCHITECTURES], architecture_count;
} library;

static kl_status status_of(const library *nvrtc, nvrtcResult result, const char *function) {
    if (result == NVRTC_SUCCESS)
        return KL_OK;
    return KLI_FAIL(result == NVRTC_ERROR_OUT_OF_MEMORY ? KL_ERROR_MEMORY : KL_ERROR_DRIVER,
                    "%s failed: %s", function, nvrtc->GetErrorString(result));
}

#define CALL(name, ...) status_of(nvrtc, nvrtc->name(__VA_ARGS__), "nvrtc" #name)

static kl_status open_library(library *nvrtc) {
    const char *path = nvrtc->toolkit->nvrtc;
    kli_before_loading_nvrtc();
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "cannot load NVRTC: %s", dlerror());
#define BIND(name)                                                                                 \
    if (!(nvrtc->name = __extension__(__typeof__(nvrtc->name)) dlsym(handle, "nvrtc" #name)))      \
        missing = "nvrtc" #name;
    const char *missing = NULL;
    FUNCTIONS(BIND)
    if (missing)
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "%s lacks %s", path, missing);
    int major;
    int minor;
    KLI_TRY(CALL(Version, &major, &minor));
    nvrtc->version = 100 * major + minor;
    KLI_TRY(CALL(GetNumSupportedArchs, &nvrtc->architecture_count));
    if (nvrtc->architecture_count > MOST_ARCHITECTURES)
        nvrtc->architecture_count = 0;
    else
        KLI_TRY(CALL(GetSupportedArchs, nvrtc->architectures));

    /* NVRTC asks for this library by name, and would not look beside itself. */
    char builtins[PATH_MAX + 64];
    kli_builtins_path(builtins, sizeof builtins, path, major, minor);
    dlopen(builtins, RTLD_LAZY | RTLD_LOCAL);
    return KL_OK;
}

static kl_status load(const kli_toolkit *toolkit, const library **nvrtc) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    KLI_HOLD(&lock);
    if (!toolkit->loaded) {
        library opened = {.toolkit = toolkit};
        KLI_TRY(open_library(&opened));
        library *kept = malloc(sizeof opened);
        KLI_NEED(kept);
        ((kli_toolkit *)toolkit)->loaded = memcpy(kept, &opened, sizeof opened);
    }
    *nvrtc = toolkit->loaded;
    return KL_OK;
}

/* The newest that NVRTC knows and that is not newer; 0 if there is none. */
static int nearest_architecture(const library *nvrtc, const char *architecture) {
    long wanted = strtol(architecture, NULL, 10);
    int nearest = 0;
    for (int i = 0; i < nvrtc->architecture_count; i++)
        if (nvrtc->architectures[i] <= wanted && nvrtc->architectures[i] > nearest)
            nearest = nvrtc->architectures[i];
    return nearest;
}

static kl_status refuse_architecture(const library *nvrtc, const char *architecture) {
    int first = kli_cuda_versions_for(architecture).first;
    kli_set_error("%s is NVRTC %d.%d, which does not know sm_%s", nvrtc->toolkit->nvrtc,
                  nvrtc->version / 100, nvrtc->version % 100, architecture);
    if (nvrtc->version < first)
        kli_set_error("%s; set CUDA_HOME to a toolkit that does, which is CUDA %d.%d at the least",
                      kl_last_error(), first / 100, first % 100);
    return KL_ERROR_NO_COMPILER;
}

kl_status kli_nvrtc_check(const kli_toolkit *toolkit, const char *architecture) {
    const library *nvrtc;
    KLI_TRY(load(toolkit, &nvrtc));
    bool is_known = nearest_architecture(nvrtc, architecture) == strtol(architecture, NULL, 10) &&
                    nvrtc->version >= kli_cuda_versions_for(architecture).first;
    return is_known ? KL_OK : refuse_architecture(nvrtc, architecture);
}

/* A device that NVRTC does not know gets the newest PTX below it, for the driver to finish. */
static kl_status architecture_option(kli_arena *arena, const library *nvrtc,
                                     const char *architecture, const char **option) {
    int nearest = nearest_architecture(nvrtc, architecture);
    if (!nearest && nvrtc->architecture_count)
        return refuse_architecture(nvrtc, architecture);
    *option = nearest && nearest != strtol(architecture, NULL, 10)
                  ? kli_format(arena, "--gpu-architecture=compute_%d", nearest)
                  : kli_format(arena, "--gpu-architecture=sm_%s", architecture);
    return KL_OK;
}

static kl_status add_unless_given(kli_arena *arena, kli_strings *options, const char *brief,
                                  const char *option) {
    KLI_NEED(option);
    KLI_EACH (given, *options)
        if (kli_starts_with(*given, brief) || strncmp(*given, option, strcspn(option, "=")) == 0)
            return KL_OK;
    KLI_NEED(KLI_PUSH(arena, *options, option));
    return KL_OK;
}

static kl_status list_options(kli_arena *arena, const library *nvrtc, const kli_program *program,
                              const char *architecture, kli_strings *options) {
    KLI_EACH (option, program->options)
        KLI_NEED(KLI_PUSH(arena, *options, *option));
    const char *target = NULL;
    KLI_TRY(architecture_option(arena, nvrtc, architecture, &target));
    KLI_TRY(add_unless_given(arena, options, "-arch", target));
    KLI_TRY(add_unless_given(arena, options, "-std", "--std=c++17"));
    KLI_TRY(
        add_unless_given(arena, options, "-default-device", "--device-as-default-execution-space"));
    KLI_TRY(add_unless_given(arena, options, "-modify-stack-limit", "--modify-stack-limit=false"));
    KLI_TRY(add_unless_given(arena, options, "-device-int128", "--device-int128"));
    /* NVRTC's own cache would start the driver, and duplicate ours. */
    if (nvrtc->version >= 1209)
        KLI_TRY(add_unless_given(arena, options, "-no-cache", "--no-cache"));
    /* Or names in anonymous namespaces hold the process's number, and no two builds are equal. */
    if (nvrtc->version >= 1209)
        KLI_TRY(add_unless_given(arena, options, "-frandom-seed", "--frandom-seed=1"));
    KLI_EACH (folder, nvrtc->toolkit->includes) {
        const char *option = kli_format(arena, "--include-path=%s", *folder);
        KLI_NEED(option && KLI_PUSH(arena, *options, option));
    }
    return KL_OK;
}

/* No name given to NVRTC leads to a real folder, so nothing of the user's is read from disk.
 * A #line in each file restores its plain name in messages and in __FILE__. */
static kl_status create(kli_arena *arena, const library *nvrtc, const kli_program *program,
                        nvrtcProgram *handle) {
    kli_strings names = {0};
    kli_strings texts = {0};
    for (const kl_source *file = program->sources; file->name; file++) {
        const char *text =
            kli_format(arena, "#line 1 \"%s\"\n%s\n", kli_source_label(file->name), file->text);
        KLI_NEED(text && KLI_PUSH(arena, names, file->name) && KLI_PUSH(arena, texts, text));
    }
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        if (!kli_strings_have(&names, shim->name))
            KLI_NEED(KLI_PUSH(arena, names, shim->name) && KLI_PUSH(arena, texts, shim->text));
    return CALL(CreateProgram, handle, program->text, KLI_EMBEDDED "/program.cu", (int)names.count,
                texts.items, names.items);
}

static kl_status fetch(kli_arena *arena, const library *nvrtc, nvrtcProgram handle,
                       nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                       nvrtcResult (*get)(nvrtcProgram, char *), const char **bytes, size_t *size) {
    KLI_TRY(status_of(nvrtc, get_size(handle, size), "reading NVRTC's output"));
    char *buffer = kli_alloc(arena, *size + 1, 1);
    KLI_NEED(*bytes = buffer);
    return *size ? status_of(nvrtc, get(handle, buffer), "reading NVRTC's output") : KL_OK;
}

static kl_status explain_failure(const kli_toolkit *toolkit, const char *log) {
    static const char missing[] = "not open source file \"";
    const char *at = strstr(log, missing);
    if (!at || !toolkit->missing_header)
        return KLI_FAIL(KL_ERROR_COMPILE, "NVRTC rejects the source:\n%s", log);
    at += strlen(missing);
    return KLI_FAIL(
        KL_ERROR_NO_COMPILER,
        "the source includes <%.*s>, which is not among the headers beside %s; if it is "
        "CUDA's, set CUDA_HOME to a whole toolkit",
        (int)strcspn(at, "\""), at, toolkit->nvrtc);
}

static kl_status read_image(kli_arena *arena, const library *nvrtc, nvrtcProgram handle,
                            const kli_program *program, kli_image *image) {
    *image = (kli_image){0};
    KLI_EACH (name, program->names) {
        const char *lowered;
        KLI_TRY(CALL(GetLoweredName, handle, *name, &lowered));
        KLI_NEED((lowered = kli_strdup(arena, lowered)) &&
                 KLI_PUSH(arena, image->lowered_names, lowered));
    }
    const char *ptx;
    const char *cubin;
    size_t ptx_size;
    KLI_TRY(fetch(arena, nvrtc, handle, nvrtc->GetPTXSize, nvrtc->GetPTX, &ptx, &ptx_size));
    KLI_TRY(
        fetch(arena, nvrtc, handle, nvrtc->GetCUBINSize, nvrtc->GetCUBIN, &cubin, &image->size));
    image->ptx = ptx;
    image->bytes = image->size ? cubin : ptx;
    image->size = image->size ? image->size : ptx_size;
    return kli_ptx_read(arena, ptx, image);
}

static kl_status compile(kli_arena *arena, const library *nvrtc, nvrtcProgram handle,
                         const kli_program *program, const kli_strings *options, const char **log) {
    KLI_EACH (name, program->names)
        KLI_TRY(CALL(AddNameExpression, handle, *name));
    nvrtcResult result = nvrtc->CompileProgram(handle, (int)options->count, options->items);
    size_t size;
    KLI_TRY(
        fetch(arena, nvrtc, handle, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog, log, &size));
    if (result == NVRTC_ERROR_COMPILATION || result == NVRTC_ERROR_INVALID_OPTION)
        return explain_failure(nvrtc->toolkit, *log);
    if (result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE)
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "%s is not installed whole: %s",
                        nvrtc->toolkit->nvrtc, *log);
    KLI_TRY(status_of(nvrtc, result, "nvrtcCompileProgram"));
    return kli_refuse_redefinitions(arena, program, *log);
}

static kl_status build(kli_arena *arena, const library *nvrtc, const kli_program *program,
                       const char *architecture, kli_image *image, const char **log) {
    kli_strings options = {0};
    nvrtcProgram handle;
    KLI_TRY(list_options(arena, nvrtc, program, architecture, &options));
    KLI_TRY(create(arena, nvrtc, program, &handle));
    kl_status status = compile(arena, nvrtc, handle, program, &options, log);
    if (status == KL_OK)
        status = read_image(arena, nvrtc, handle, program, image);
    nvrtc->DestroyProgram(&handle);
    return status;
}

kl_status kli_nvrtc_compile(kli_arena *arena, const kli_toolkit *toolkit,
                            const kli_program *program, const char *architecture, kli_image *image,
                            const char **log) {
    *log = "";
    const library *nvrtc;
    KLI_TRY(load(toolkit, &nvrtc));
    KLI_TRY(kli_enter_nvrtc());
    kl_status status = build(arena, nvrtc, program, architecture, image, log);
    kli_leave_nvrtc();
    return status;
}
