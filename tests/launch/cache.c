#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

SUITE(cache);

static pid_t start_process(int value) {
    pid_t child = fork();
    if (child == 0)
        _exit(kl_launch_baked(NULL, value, 0, NULL) != KL_OK);
    return child;
}

static void await_process(pid_t child) {
    int status;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
}

static const char *only_entry(void) {
    glob_t found;
    cr_assert(glob("klgen/*.klbin*", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = text_of("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

Test(cache, a_hit_does_not_load_nvrtc) {
    await_process(start_process(7));
    OK(kl_launch_baked(NULL, 7, 0, NULL));
    LACKS(read_file("/proc/self/maps"), "libnvrtc");
    OK(kl_launch_baked(NULL, 8, 0, NULL));
    CONTAINS(read_file("/proc/self/maps"), "libnvrtc");
}

Test(cache, processes_that_start_together_leave_one_whole_entry) {
    pid_t children[64];
    for (size_t i = 0; i < 64; i++)
        children[i] = start_process(7);
    for (size_t i = 0; i < 64; i++)
        await_process(children[i]);
    only_entry();
    OK(kl_launch_baked(NULL, 7, 0, NULL));
    SAME(compiles(), 0);
}

Test(cache, a_damaged_entry_is_a_miss) {
    OK(kl_launch_baked(NULL, 7, 0, NULL));
    for (size_t round = 1; round <= 12; round++) {
        struct stat about;
        SAME(stat(only_entry(), &about), 0);
        long position = (long)random_below(round < 5 ? 64 : (uint64_t)about.st_size);
        FILE *entry = fopen(only_entry(), "r+b");
        cr_assert(entry && fseek(entry, position, SEEK_SET) == 0);
        int byte = fgetc(entry);
        cr_assert(fseek(entry, position, SEEK_SET) == 0 && fputc(byte ^ 4, entry) != EOF);
        SAME(fclose(entry), 0);
        if (round % 3 == 0)
            SAME(truncate(only_entry(), position), 0);
        OK(kl_launch_baked(fake_new_stream(fake_new_context(0)), 7, 0, NULL));
        SAME(compiles(), 1 + round);
    }
}

Test(cache, an_unwritable_one_warns_once) {
    write_file("file", "");
    setenv("KERNEL_LAUNCHER_CACHE", "file/cache", 1);
    OK(kl_launch_baked(NULL, 1, 0, NULL));
    OK(kl_launch_baked(NULL, 2, 0, NULL));
    SAME(occurrences(logged(), "warning: compiled kernels are not cached"), 1);
}

Test(cache, one_that_others_can_write_is_not_trusted) {
    await_process(start_process(7));
    SAME(chmod("klgen", 0777), 0);
    OK(kl_launch_baked(NULL, 7, 0, NULL));
    SAME(compiles(), 1);
    CONTAINS(logged(), "another user can write");
}

Test(cache, off_writes_nothing) {
    OK(kl_configure_cache("off"));
    OK(kl_launch_baked(NULL, 1, 0, NULL));
    cr_assert_str_empty(shell("ls").output);
}

Test(cache, stays_under_its_limit_and_keeps_the_newest) {
    setenv("KERNEL_LAUNCHER_CACHE_LIMIT", "20K", 1);
    setenv("KERNEL_LAUNCHER_CACHE", "own", 1);
    write_file("own/notes.txt", "not the cache's");
    for (int value = 0; value < 12; value++) {
        OK(kl_launch_baked(NULL, value, 0, NULL));
        cr_assert_leq(strtol(shell("cat own/*.klbin | wc -c").output, NULL, 10), 20480);
    }
    OK(kl_launch_baked(fake_new_stream(fake_new_context(0)), 11, 0, NULL));
    SAME(compiles(), 12);
    cr_assert_str_eq(read_file("own/notes.txt"), "not the cache's");
}

Test(cache, a_home_that_is_missing_or_cannot_be_written_warns_once) {
    unsetenv("XDG_CACHE_HOME");
    static const char *const homes[] = {"", "/proc/absent", "/sys"};
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (child == 0) {
            setenv("HOME", homes[i], 1);
            bool works = kl_launch_baked(NULL, 1, 0, NULL) == KL_OK &&
                         kl_launch_baked(NULL, 2, 0, NULL) == KL_OK;
            _exit(!works || occurrences(logged(), "warning: compiled kernels are not cached") != 1);
        }
        await_process(child);
    }
}
