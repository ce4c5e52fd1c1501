#include "cuda/toolkit.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/lock.h"
#include "base/text.h"

enum {
    OLDEST_MAJOR = 12
};

static kli_arena arena;

static kl_status add_root(kli_strings *folders, const char *root) {
    static const char *const inside[] = {"lib64", "lib"};
    for (size_t i = 0; root && *root && i < KLI_COUNT(inside); i++) {
        const char *folder = kli_path_join(&arena, root, inside[i]);
        KLI_NEED(folder && KLI_PUSH(&arena, *folders, folder));
    }
    return KL_OK;
}

static kl_status list_library_folders(kli_strings *folders) {
    KLI_TRY(add_root(folders, getenv("CUDA_HOME")));
    KLI_TRY(add_root(folders, getenv("CUDA_PATH")));
    KLI_TRY(kli_split(&arena, getenv("LD_LIBRARY_PATH"), ":", folders));
    KLI_TRY(add_root(folders, KLI_BUILD_TOOLKIT));
    KLI_TRY(add_root(folders, "/usr/local/cuda"));
    return kli_split(&arena, "/usr/lib/" KLI_LIBRARY_ARCHITECTURE ":/usr/lib64", ":", folders);
}

static bool identify(const char *path, kli_hash *identity) {
    struct stat about;
    if (stat(path, &about) != 0)
        return false;
    kli_hash_add_number(identity, (uint64_t)about.st_size);
    kli_hash_add_number(identity, (uint64_t)about.st_mtime);
    return true;
}

/* Only those beside the library: another toolkit's may not suit it. */
static kl_status find_headers(const char *library_folder, kli_toolkit *toolkit) {
    static const char *const places[] = {"../include", "../../include"};
    for (size_t i = 0; i < KLI_COUNT(places); i++) {
        const char *include = kli_path_join(&arena, library_folder, places[i]);
        const char *marker = kli_format(&arena, "%s/cuda_fp16.h", include ? include : "");
        const char *cccl = kli_format(&arena, "%s/cccl", include ? include : "");
        KLI_NEED(include && marker && cccl);
        if (identify(marker, &toolkit->identity)) {
            KLI_NEED(KLI_PUSH(&arena, toolkit->includes, include));
            if (identify(cccl, &toolkit->identity))
                KLI_NEED(KLI_PUSH(&arena, toolkit->includes, cccl));
            break;
        }
    }
    return KL_OK;
}

static kl_status search(int newest_major, kli_toolkit *found) {
    kli_strings folders = {0};
    KLI_TRY(list_library_folders(&folders));
    KLI_EACH (folder, folders) {
        for (int major = newest_major; major >= OLDEST_MAJOR; major--) {
            kli_toolkit toolkit = {.nvrtc =
                                       kli_format(&arena, "%s/libnvrtc.so.%d", *folder, major)};
            KLI_NEED(toolkit.nvrtc);
            if (!identify(toolkit.nvrtc, &toolkit.identity))
                continue;
            KLI_TRY(find_headers(*folder, &toolkit));
            for (const kl_source *shim = kli_shims; shim->name; shim++)
                kli_hash_add_string(&toolkit.identity, shim->text);
            *found = toolkit;
            return KL_OK;
        }
    }
    return KLI_FAIL(
        KL_ERROR_NO_COMPILER,
        "NVRTC was not found: no libnvrtc.so.N, for N from %d to %d, under CUDA_HOME, "
        "CUDA_PATH, LD_LIBRARY_PATH or /usr/local/cuda; set CUDA_HOME to a CUDA toolkit",
        OLDEST_MAJOR, newest_major);
}

kl_status kli_toolkit_find(int newest_major, const kli_toolkit **toolkit) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static kli_toolkit by_major[KLI_ANY_CUDA + 1];
    static bool has_found_any;
    newest_major = newest_major < KLI_ANY_CUDA ? newest_major : KLI_ANY_CUDA;
    kli_toolkit *found = &by_major[newest_major];
    kli_lock(&lock);
    kl_status status = found->nvrtc ? KL_OK : search(newest_major, found);
    has_found_any |= status == KL_OK;
    if (!has_found_any)
        kli_arena_free(&arena);
    kli_unlock(&lock);
    *toolkit = found;
    return status;
}

const kl_source *kli_find_shim(const char *name) {
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        if (kli_equal(shim->name, name))
            return shim;
    return NULL;
}

bool kli_is_toolkit_header(const char *spelling) {
    static const char *const patterns[] = {
        "cuda/*",
        "cub/*",
        "thrust/*",
        "nv/*",
        "crt/*",
        "cooperative_groups*",
        "cuda.h",
        "mma.h",
        "cuda_fp[0-9]*.h",
        "cuda_bf16.h",
        "cuda_runtime.h",
        "cuda_runtime_api.h",
        "cuda_pipeline*.h",
        "cuda_awbarrier*.h",
        "curand_*.h",
        "cuComplex.h",
        "math_constants.h",
        "vector_types.h",
        "vector_functions.h",
    };
    for (size_t i = 0; i < KLI_COUNT(patterns); i++)
        if (fnmatch(patterns[i], spelling, 0) == 0)
            return true;
    return false;
}

bool kli_toolkit_has_header(const char *name) {
    const kli_toolkit *toolkit;
    if (kli_toolkit_find(KLI_ANY_CUDA, &toolkit) != KL_OK)
        return false;
    KLI_EACH (folder, toolkit->includes) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", *folder, name) < (int)sizeof path &&
            kli_is_file(path))
            return true;
    }
    return false;
}

bool kli_is_library_header(const char *spelling) {
    return kli_find_shim(spelling) || kli_toolkit_has_header(spelling);
}
