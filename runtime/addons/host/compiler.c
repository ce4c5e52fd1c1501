/* Finds the C++ compiler. */
#include "addons/common/compilers.h"
#include "addons/host/compile.h"
#include "base/environment.h"

static kl_status find_default(kli_arena *arena, kli_strings *command, kli_hash *identity) {
    static const char *const names[] = {"c++", "g++", "clang++"};
    for (size_t i = 0; i < KLI_COUNT(names); i++) {
        const char *path;
        KLI_TRY(kli_find_program(arena, names[i], identity, &path));
        if (path)
            return KLI_PUSH(arena, *command, path) ? KL_OK : KLI_NO_MEMORY();
    }
    return KLI_FAIL(KL_ERROR_NO_COMPILER, "the host location needs a C++ compiler, and there is no "
                                          "c++, g++ or clang++ on PATH; install one, or set CXX");
}

kl_status kli_cxx_find(kli_arena *arena, kli_strings *command, kli_hash *identity) {
    const char *given = kli_environment_text(arena, "CXX");
    if (given && strchr(given, '/') && kli_identify_program(given, identity))
        return KLI_PUSH(arena, *command, given) ? KL_OK : KLI_NO_MEMORY();
    KLI_TRY(kli_split(arena, given, " \t\r\n", command));
    if (!command->count)
        return find_default(arena, command, identity);
    kli_hash_add_strings(identity, command->items);
    /* In "ccache g++", it is the second word that decides what comes out. */
    for (size_t i = 0; i < command->count; i++) {
        const char *path;
        KLI_TRY(kli_find_program(arena, command->items[i], identity, &path));
        if (i == 0 && !path)
            return KLI_FAIL(KL_ERROR_NO_COMPILER, "CXX is '%s', but there is no program '%s'",
                            given, command->items[0]);
        if (i == 0)
            command->items[0] = path;
    }
    return KL_OK;
}
