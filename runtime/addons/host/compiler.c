/* Finds the C++ compiler, and starts it without a shell. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "addons/host/compile.h"
#include "base/environment.h"
#include "base/file.h"

enum {
    LONGEST_LOG = 16 << 20
};

static bool identify(const char *path, kli_hash *identity) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || access(path, X_OK) != 0)
        return false;
    kli_hash_add_number(identity, (uint64_t)about.st_size);
    kli_hash_add_number(identity, (uint64_t)about.st_mtime);
    return true;
}

/* `path` is NULL if there is no such program. */
static kl_status find_program(kli_arena *arena, const char *name, kli_hash *identity,
                              const char **path) {
    if (strchr(name, '/')) {
        *path = identify(name, identity) ? name : NULL;
        return KL_OK;
    }
    const char *search = kli_variable_read(arena, KLI_PATH).text;
    kli_strings folders = {0};
    KLI_TRY(kli_split(arena, search, ":", &folders));
    KLI_EACH (folder, folders) {
        KLI_NEED(*path = kli_format(arena, "%s/%s", *folder, name));
        if (identify(*path, identity))
            return KL_OK;
    }
    *path = NULL;
    return KL_OK;
}

static kl_status find_default(kli_arena *arena, kli_strings *command, kli_hash *identity) {
    static const char *const names[] = {"c++", "g++", "clang++"};
    for (size_t i = 0; i < KLI_COUNT(names); i++) {
        const char *path;
        KLI_TRY(find_program(arena, names[i], identity, &path));
        if (path)
            return KLI_PUSH(arena, *command, path) ? KL_OK : KLI_NO_MEMORY();
    }
    return KLI_FAIL(KL_ERROR_NO_COMPILER, "the host location needs a C++ compiler, and there is no "
                                          "c++, g++ or clang++ on PATH; install one, or set CXX");
}

kl_status kli_cxx_find(kli_arena *arena, kli_strings *command, kli_hash *identity) {
    const char *given = kli_environment_text(arena, "CXX");
    if (given && strchr(given, '/') && identify(given, identity))
        return KLI_PUSH(arena, *command, given) ? KL_OK : KLI_NO_MEMORY();
    KLI_TRY(kli_split(arena, given, " \t\r\n", command));
    if (!command->count)
        return find_default(arena, command, identity);
    kli_hash_add_strings(identity, command->items);
    /* In "ccache g++", it is the second word that decides what comes out. */
    for (size_t i = 0; i < command->count; i++) {
        const char *path;
        KLI_TRY(find_program(arena, command->items[i], identity, &path));
        if (i == 0 && !path)
            return KLI_FAIL(KL_ERROR_NO_COMPILER, "CXX is '%s', but there is no program '%s'",
                            given, command->items[0]);
        if (i == 0)
            command->items[0] = path;
    }
    return KL_OK;
}

/* Messages are matched in English, and a sanitizer that is preloaded for us would stop it. Its
 * own temporary files go beside the output, since it leaves them if it is killed. */
static kl_status list_environment(kli_arena *arena, const char *output, kli_strings *variables) {
    const char *folder = kli_path_folder(arena, output);
    const char *temporary = folder ? kli_format(arena, "TMPDIR=%s", folder) : NULL;
    KLI_NEED(temporary && KLI_PUSH(arena, *variables, temporary));
    KLI_NEED(KLI_PUSH(arena, *variables, "LC_ALL=C"));
    for (char **variable = environ; variable && *variable; variable++)
        if (!kli_starts_with(*variable, "LC_ALL=") && !kli_starts_with(*variable, "LD_PRELOAD=") &&
            !kli_starts_with(*variable, "TMPDIR="))
            KLI_NEED(KLI_PUSH(arena, *variables, *variable));
    return KL_OK;
}

/* The compiler waits for children of its own, whatever this program does about signals. */
static int spawn_with(const posix_spawn_file_actions_t *files, const kli_strings *command,
                      const kli_strings *variables, pid_t *child) {
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error)
        return error;
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    error = posix_spawn(child, command->items[0], files, &attributes, (char *const *)command->items,
                        (char *const *)variables->items);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int spawn(const kli_strings *command, const kli_strings *variables, const char *log_path,
                 pid_t *child) {
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error)
        return error;
    if (!(error = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_path,
                                                   O_WRONLY | O_CREAT | O_TRUNC, 0600)) &&
        !(error = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO)))
        error = spawn_with(&files, command, variables, child);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

kl_status kli_cxx_run(kli_arena *arena, const kli_strings *command, const char *output,
                      kli_text *log) {
    const char *compiler = command->items[0];
    const char *log_path = kli_format(arena, "%s.log", output);
    kli_strings variables = {0};
    KLI_NEED(log_path);
    KLI_TRY(list_environment(arena, output, &variables));
    pid_t child;
    int error = spawn(command, &variables, log_path, &child);
    if (error)
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "cannot start %s: %s", compiler, strerror(error));
    /* A program that ignores SIGCHLD or reaps every child leaves no status: the output decides. */
    int ending = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &ending, 0));
    char *said;
    size_t size;
    KLI_TRY(kli_read_file(arena, log_path, LONGEST_LOG, &said, &size));
    kli_text_add(log, said);
    KLI_NEED(kli_text_string(log));
    if (WIFSIGNALED(ending))
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "%s was ended by signal %d\n%s", compiler,
                        WTERMSIG(ending), said);
    if (ending == 0 && kli_is_file(output))
        return KL_OK;
    if (!*said)
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "%s wrote no output; is it a C++ compiler?",
                        compiler);
    return KLI_FAIL(KL_ERROR_COMPILE, "%s rejects the source, for the host location:\n%s",
                    kli_path_name(compiler), said);
}
