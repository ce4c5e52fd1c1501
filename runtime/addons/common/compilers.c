#include "addons/common/compilers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/file.h"

enum {
    LONGEST_LOG = 16 << 20,
    POLL_MICROSECONDS = 1000
};

_Thread_local const atomic_bool *kli_is_abandoned;

bool kli_identify_program(const char *path, kli_hash *identity) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || access(path, X_OK) != 0)
        return false;
    kli_hash_add_number(identity, (uint64_t)about.st_size);
    kli_hash_add_number(identity, (uint64_t)about.st_mtime);
    return true;
}

kl_status kli_find_program(kli_arena *arena, const char *name, kli_hash *identity,
                           const char **path) {
    if (strchr(name, '/')) {
        *path = kli_identify_program(name, identity) ? name : NULL;
        return KL_OK;
    }
    const char *search = kli_variable_read(arena, KLI_PATH).text;
    kli_strings folders = {0};
    KLI_TRY(kli_split(arena, search, ":", &folders));
    KLI_EACH (folder, folders) {
        KLI_NEED(*path = kli_format(arena, "%s/%s", *folder, name));
        if (kli_identify_program(*path, identity))
            return KL_OK;
    }
    *path = NULL;
    return KL_OK;
}

kl_status kli_write_in(kli_arena *arena, const char *folder, const char *name, const char *text) {
    const char *path = kli_format(arena, "%s/%s", folder, name);
    const char *parent = path ? kli_path_folder(arena, path) : NULL;
    KLI_NEED(parent && text);
    if (strchr(name, '/'))
        KLI_TRY(kli_make_folders(parent, 0700));
    return kli_replace_file(path, text, strlen(text));
}

/* A computed #include may climb, but never out of the folders that the sources are nested in. */
static kl_status check_name(const char *name) {
    size_t room = 0;
    for (const char *c = KLI_SOURCES_FOLDER; *c; c++)
        room += *c == '/';
    for (const char *at = name; (at = strstr(at, "../")); at += 3)
        if (room-- == 0)
            return KLI_FAIL(KL_ERROR_COMPILE,
                            "the include '%s' has too many '../' for this compiler; reach it "
                            "through an -I folder",
                            name);
    return KL_OK;
}

kl_status kli_write_sources(kli_arena *arena, const kli_program *program, const char *folder) {
    KLI_NEED(folder = kli_path_join(arena, folder, KLI_SOURCES_FOLDER));
    KLI_TRY(kli_make_folders(folder, 0700));
    for (const kl_source *file = program->sources; file->name; file++) {
        KLI_TRY(check_name(file->name));
        KLI_TRY(kli_write_in(
            arena, folder, file->name,
            kli_format(arena, "#line 1 \"%s\"\n%s\n", kli_source_label(file->name), file->text)));
    }
    return KL_OK;
}

/* Messages are matched in English, and a sanitizer that is preloaded for us would stop it. Its
 * own temporary files go beside the output, since it leaves them if it is killed. */
static kl_status list_environment(kli_arena *arena, const char *folder, kli_strings *variables) {
    const char *temporary = folder ? kli_format(arena, "TMPDIR=%s", folder) : NULL;
    KLI_NEED(temporary && KLI_PUSH(arena, *variables, temporary));
    KLI_NEED(KLI_PUSH(arena, *variables, "LC_ALL=C"));
    const char *const *all =
        kli_own_environment ? kli_own_environment : (const char *const *)environ;
    for (const char *const *variable = all; variable && *variable; variable++)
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
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (kli_is_abandoned ? POSIX_SPAWN_SETPGROUP : 0));
    error = posix_spawn(child, command->items[0], files, &attributes, (char *const *)command->items,
                        (char *const *)variables->items);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* The program may close a pipe or a locked file, and count on that. */
static int leave_files_behind(posix_spawn_file_actions_t *files) {
    int error = posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
#if __GLIBC_PREREQ(2, 34)
    error = error ? error : posix_spawn_file_actions_addclosefrom_np(files, STDERR_FILENO + 1);
#endif
    return error;
}

static int spawn(const kli_strings *command, const kli_strings *variables, const char *log_path,
                 const char *folder, pid_t *child) {
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error)
        return error;
    if (!(error = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_path,
                                                   O_WRONLY | O_CREAT | O_TRUNC, 0600)) &&
        !(error = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO)) &&
        !(error = leave_files_behind(&files)) &&
        !(error = folder ? posix_spawn_file_actions_addchdir_np(&files, folder) : 0))
        error = spawn_with(&files, command, variables, child);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* A program that ignores SIGCHLD or reaps every child leaves no status: the output decides. */
static int await_compiler(pid_t child) {
    int ending = 0;
    while (TEMP_FAILURE_RETRY(waitpid(child, &ending, kli_is_abandoned ? WNOHANG : 0)) == 0) {
        if (kli_is_abandoned && *kli_is_abandoned)
            kill(-child, SIGKILL);
        usleep(POLL_MICROSECONDS);
    }
    return ending;
}

kl_status kli_run_compiler(kli_arena *arena, const kli_strings *command, const char *folder,
                           const char *output, const char *purpose, kli_text *log) {
    const char *compiler = command->items[0];
    const char *log_path = kli_format(arena, "%s.log", output);
    kli_strings variables = {0};
    KLI_NEED(log_path);
    KLI_TRY(list_environment(arena, folder ? "." : kli_path_folder(arena, output), &variables));
    pid_t child;
    int error = spawn(command, &variables, log_path, folder, &child);
    if (error)
        return KLI_FAIL(KL_ERROR_NO_COMPILER, "cannot start %s: %s", compiler, strerror(error));
    int ending = await_compiler(child);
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
    return KLI_FAIL(KL_ERROR_COMPILE, "%s rejects the source%s:\n%s", kli_path_name(compiler),
                    purpose, said);
}
