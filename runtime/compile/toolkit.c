#include "compile/toolkit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/environment.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/text.h"
#include "compile/headers.h"

#ifdef __aarch64__
#define TARGET "targets/sbsa-linux"
#else
#define TARGET "targets/x86_64-linux"
#endif

enum {
    OLDEST_MAJOR = 12,
    NEWEST_MINOR = 12,
    LATEST = 100 * KLI_ANY_CUDA + 99
};

/* NVRTC would tell, but loading it takes a hundred times as long as a launch from the cache. */
kli_cuda_versions kli_cuda_versions_for(const char *architecture) {
    char *suffix;
    long number = strtol(architecture, &suffix, 10);
    int first = number == 88 || number == 110                     ? 1300
                : number <= 90                                    ? 1200
                : number == 100 || number == 101 || number == 120 ? 1208
                : number == 103 || number == 121                  ? 1209
                                                                  : 1301;
    bool was_dropped = number && (number < 75 || number == 101);
    return (kli_cuda_versions){*suffix == 'f' && first < 1209 ? 1209 : first,
                               was_dropped ? 1299 : LATEST};
}

typedef struct search {
    struct search *next;
    kli_toolkit_use use;
    const char *architecture;
    int newest_major;
    kli_arena *arena, kept;
    kli_toolkit best;
    int best_rank;       /* 0 while there is none */
    bool is_over;        /* none could be better */
    const char *too_new; /* an NVRTC that was passed over */
} search;

/* One of each of the three packages that headers come in. */
static const char *const marker_headers[] = {"cuda_fp16.h", "crt/host_defines.h",
                                             "cuda/std/version"};

static bool identify(const char *path, kli_hash *identity) {
    struct stat about;
    if (stat(path, &about) != 0)
        return false;
    kli_hash_add_number(identity, (uint64_t)about.st_size);
    kli_hash_add_number(identity, (uint64_t)about.st_mtime);
    return true;
}

bool kli_toolkit_includes(const kli_toolkit *toolkit, const char *header) {
    KLI_EACH (folder, toolkit->includes) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", *folder, header) < (int)sizeof path &&
            kli_is_file(path))
            return true;
    }
    return false;
}

/* Only those that were installed with the library: another toolkit's may not suit it. */
static kl_status find_headers(kli_arena *arena, const char *folder, kli_toolkit *toolkit) {
    /* NVIDIA's toolkit, Debian's, conda's, and the wheels of CUDA 12, which are a folder each. */
    static const char *const layouts[][5] = {
        {"../include", "../include/cccl"},
        {"../../include", "../../include/cccl"},
        {"../" TARGET "/include", "../" TARGET "/include/cccl"},
        {"../../cuda_runtime/include", "../../cuda_nvcc/include", "../../cuda_cccl/include",
         "../../curand/include"},
    };
    KLI_NEED(folder);
    for (size_t i = 0; i < KLI_COUNT(layouts) && !toolkit->includes.count; i++) {
        const char *marker = kli_format(arena, "%s/%s/%s", folder, layouts[i][0], *marker_headers);
        KLI_NEED(marker);
        if (!identify(marker, &toolkit->identity))
            continue;
        for (const char *const *place = layouts[i]; *place; place++) {
            const char *include = kli_path_join(arena, folder, *place);
            KLI_NEED(include);
            if (place == layouts[i] || identify(include, &toolkit->identity))
                KLI_NEED(KLI_PUSH(arena, toolkit->includes, include));
        }
    }
    return KL_OK;
}

/* Only the name of its companion library tells. */
static int minor_version(const char *nvrtc, int major) {
    for (int minor = NEWEST_MINOR; minor; minor--) {
        char path[PATH_MAX + 64];
        kli_builtins_path(path, sizeof path, nvrtc, major, minor);
        if (kli_is_file(path))
            return minor;
    }
    return 0;
}

int kli_nvrtc_version(const kli_toolkit *toolkit) {
    return 1000 * toolkit->major + 10 * minor_version(toolkit->nvrtc, toolkit->major);
}

void kli_builtins_path(char *path, size_t size, const char *nvrtc, int major, int minor) {
    char real[PATH_MAX];
    nvrtc = realpath(nvrtc, real) ? real : nvrtc;
    snprintf(path, size, "%.*slibnvrtc-builtins.so.%d.%d", (int)(kli_path_name(nvrtc) - nvrtc),
             nvrtc, major, minor);
}

static kl_status consider(search *s, const char *folder, int major, bool is_named) {
    kli_toolkit toolkit = {.nvrtc = kli_format(s->arena, "%s/libnvrtc.so.%d", folder, major),
                           .major = major,
                           .architecture = s->architecture};
    KLI_NEED(toolkit.nvrtc);
    if (!identify(toolkit.nvrtc, &toolkit.identity))
        return KL_OK;
    kli_cuda_versions wanted = kli_cuda_versions_for(s->architecture);
    if (major > s->newest_major || 100 * major > wanted.last) {
        s->too_new = s->too_new ? s->too_new : toolkit.nvrtc;
        return KL_OK;
    }
    char real[PATH_MAX];
    KLI_TRY(find_headers(s->arena, folder, &toolkit));
    if (!toolkit.includes.count && realpath(toolkit.nvrtc, real))
        KLI_TRY(find_headers(s->arena, kli_path_folder(s->arena, real), &toolkit));
    int lacking = 0;
    for (size_t i = KLI_COUNT(marker_headers); i--;) {
        if (!kli_toolkit_includes(&toolkit, marker_headers[i])) {
            toolkit.missing_header = marker_headers[i];
            lacking++;
        }
    }
    if (is_named && toolkit.includes.count && s->use != KLI_FOR_HEADERS)
        lacking = 0;
    int version = 100 * major;
    version += version < wanted.first ? minor_version(toolkit.nvrtc, major) : 0;
    bool makes_cubins = version >= wanted.first;
    int rank = 2 * (4 - lacking) + makes_cubins * (s->use == KLI_FOR_CUBINS ? 8 : 1);
    /* Of two that may not know the architecture, the newer is more likely to. */
    rank = rank * LATEST + (makes_cubins ? 0 : version);
    if (rank > s->best_rank) {
        s->best = toolkit;
        s->best_rank = rank;
        s->is_over = makes_cubins && !lacking;
    }
    return KL_OK;
}

/* `inside` lists where the libraries are, seen from each of the folders. */
static kl_status look_in(search *s, const char *folders, const char *inside, bool is_named) {
    kli_strings roots = {0};
    kli_strings places = {0};
    KLI_TRY(kli_split(s->arena, s->is_over ? NULL : folders, is_named ? "" : ":", &roots));
    KLI_TRY(kli_split(s->arena, inside, " ", &places));
    KLI_EACH (root, roots) {
        KLI_EACH (place, places) {
            const char *folder =
                kli_equal(*place, ".") ? *root
                /* A conda environment of libraries alone is on PATH, and has no bin. */
                : **place == '.' && kli_ends_with(*root, "/bin")
                    ? kli_format(s->arena, "%.*s%s", (int)strlen(*root) - 3, *root, *place + 3)
                    : kli_path_join(s->arena, *root, *place);
            KLI_NEED(folder);
            for (int major = KLI_ANY_CUDA; major >= OLDEST_MAJOR && !s->is_over; major--)
                KLI_TRY(consider(s, folder, major, is_named));
        }
    }
    return KL_OK;
}

static kl_status explain_absence(const search *s) {
    if (!s->too_new)
        return KLI_FAIL(KL_ERROR_NO_COMPILER,
                        "NVRTC was not found: no libnvrtc.so.%d or later under CUDA_HOME, "
                        "CUDA_PATH, LD_LIBRARY_PATH, PATH or /usr/local/cuda; set CUDA_HOME to a "
                        "CUDA toolkit",
                        OLDEST_MAJOR);
    int last = kli_cuda_versions_for(s->architecture).last / 100;
    bool is_for_driver = s->newest_major < last;
    return KLI_FAIL(KL_ERROR_NO_COMPILER,
                    "NVRTC of CUDA %d is needed, and was not found: %s is too new for %s%s; set "
                    "CUDA_HOME to such a toolkit",
                    is_for_driver ? s->newest_major : last, s->too_new,
                    is_for_driver ? "the driver" : "sm_", is_for_driver ? "" : s->architecture);
}

static kl_status run_search(search *s) {
    static const char in_root[] = "lib64 lib";
    KLI_TRY(look_in(s, kli_environment_text(s->arena, "CUDA_HOME"), in_root, true));
    KLI_TRY(look_in(s, kli_environment_text(s->arena, "CUDA_PATH"), in_root, true));
    KLI_TRY(look_in(s, kli_environment_text(s->arena, "LD_LIBRARY_PATH"), ".", false));
    KLI_TRY(look_in(s, KLI_BUILD_TOOLKIT ":/usr/local/cuda:/usr/local/cuda-12", in_root, false));
    KLI_TRY(look_in(s, "/usr/lib/" KLI_LIBRARY_ARCHITECTURE ":/usr/lib64", ".", false));
    KLI_TRY(look_in(s, kli_variable_read(s->arena, KLI_PATH).text, "../lib64 ../lib", false));
    if (!s->best_rank)
        return explain_absence(s);
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        kli_hash_add_string(&s->best.identity, shim->text);
    return KL_OK;
}

kl_status kli_toolkit_find(kli_toolkit_use use, const char *architecture, int newest_major,
                           const kli_toolkit **toolkit) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static search *done;
    KLI_HOLD(&lock);
    for (const search *s = done; s; s = s->next) {
        *toolkit = &s->best;
        if (s->use == use && s->newest_major == newest_major &&
            kli_equal(s->architecture, architecture))
            return KL_OK;
    }
    KLI_SCRATCH(arena);
    search *s = KLI_NEW(&arena, search, 1);
    KLI_NEED(s && (architecture = kli_strdup(&arena, architecture)));
    *s = (search){done, use, architecture, newest_major, .arena = &arena};
    KLI_TRY(run_search(s));
    s->kept = arena;
    arena = (kli_arena){0};
    *toolkit = &(done = s)->best;
    return KL_OK;
}
