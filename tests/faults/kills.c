/* Two writers at a time are killed at random moments. All that they had finished must be there, and
 * all that is there must be whole. KILLS says how many times. */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/capture.h"
#include "compile/cache.h"
#include "faulty.kl.h"
#include "folder.h"
#include "inject.h"
#include "store/journal.h"
#include "store/wisdom_file.h"
#include "support.h"

TestSuite(kills, .init = enter_scratch, .fini = leave_scratch);

enum {
    WRITERS = 2,
    MOST_ITEMS = 1 << 20
};

/* Shared with the writers. Items are numbered from 1. */
static struct progress {
    _Atomic int begun;
    _Atomic bool is_done[MOST_ITEMS];
} *progress;

static void write_until_killed(bool (*write_item)(int item)) {
    for (int item; (item = ++progress->begun) < MOST_ITEMS; progress->is_done[item] = true)
        if (!write_item(item))
            _exit(1);
    _exit(1);
}

/* `check` is told which items are new since its last call. */
static void kill_writers(bool (*write_item)(int item), void (*check)(int first, int last),
                         uint64_t microseconds) {
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cr_assert(progress != MAP_FAILED);
    kl_configure_log(KL_LOG_OFF);
    const char *asked = getenv("KILLS");
    long kills = asked ? strtol(asked, NULL, 10) : 60;
    for (long round = 0; round < kills / WRITERS; round++) {
        pid_t writers[WRITERS];
        int before = progress->begun;
        for (size_t i = 0; i < WRITERS; i++)
            if ((writers[i] = fork()) == 0)
                write_until_killed(write_item);
        /* Every few rounds, some item is sure to be finished. */
        for (int waited = 0; progress->begun <= before + (round % 4 ? 0 : WRITERS); waited++) {
            cr_assert_lt(waited, 600000, "the writers do not get on");
            usleep(100);
        }
        for (size_t i = 0; i < WRITERS; i++) {
            int status;
            usleep((useconds_t)random_below(microseconds));
            cr_assert(kill(writers[i], SIGKILL) == 0 &&
                      waitpid(writers[i], &status, 0) == writers[i]);
            cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL, "a writer ended with %#x",
                      status);
        }
        check(before + 1, progress->begun);
    }
    check(1, progress->begun);
}

static _Alignas(int) char payload[100000];

static bool write_entry(int item) {
    memset(payload, item, sizeof payload);
    kli_cache_store((kli_hash){(uint64_t)item, 0},
                    &(kli_image){.bytes = payload, .size = sizeof payload});
    return true;
}

static void check_entries(int first, int last) {
    for (int item = first; item <= last; item++) {
        kli_arena arena = {0};
        kli_image image;
        memset(payload, item, sizeof payload);
        if (kli_cache_load(&arena, (kli_hash){(uint64_t)item, 0}, &image))
            cr_assert(image.size == sizeof payload &&
                      memcmp(image.bytes, payload, image.size) == 0);
        else
            cr_assert(!progress->is_done[item], "entry %d is lost", item);
        kli_arena_free(&arena);
    }
}

Test(kills, of_the_cache) {
    kl_configure_cache_limit(UINT64_C(1) << 40);
    kill_writers(write_entry, check_entries, 500);
}

static bool write_capture(int item) {
    static int buffer[MOST_ITEMS];
    memset(buffer, item, (size_t)item * sizeof *buffer);
    return kl_kernel_capture_next(kl_handle_faulty()) == KL_OK &&
           kl_launch_faulty(NULL, item, buffer) == KL_OK;
}

static void check_captures(int first, int last) {
    for (int item = first; item <= last; item++) {
        const char *path = FORMAT("faulty_%d.json", item);
        capture *c;
        if (!progress->is_done[item] && access(path, F_OK) != 0)
            continue;
        OK(read_capture(path, NULL, &c));
        OK(read_data(&c->regions.items[0].input, (size_t)item * sizeof(int), NULL, NULL));
        kl_kernel_destroy(c->kernel);
    }
}

Test(kills, of_captures) {
    OK(kl_prepare_faulty(1, NULL));
    kill_writers(write_capture, check_captures, 1000);
}

static bool write_event(int item) {
    static journal_writer journal;
    return (journal.path || journal_create(&journal, "journals/", json_object()) == KL_OK) &&
           journal_add(&journal, "measured",
                       json_pack("{si ss#}", "item", item, "reason", payload, 3000)) == KL_OK;
}

static bool is_stored[MOST_ITEMS];

static void note_event(const journal_reader *reader, const char *event, json_t *fields,
                       void *user) {
    (void)reader;
    (void)user;
    if (kli_equal(event, "measured"))
        is_stored[json_integer_value(json_object_get(fields, "item"))] = true;
}

static void check_stored(int first, int last) {
    for (int item = first; item <= last; item++)
        cr_assert(is_stored[item] || !progress->is_done[item], "item %d is lost", item);
}

static void check_journals(int first, int last) {
    kli_strings paths = list_files(&heap, "journals", "", JOURNAL_SUFFIX);
    EACH (path, paths) {
        journal_reader reader = {.path = *path};
        journal_read(&reader, note_event, NULL);
        cr_assert(!reader.is_unusable && unlink(*path) == 0);
        json_decref(reader.start);
    }
    check_stored(first, last);
}

Test(kills, of_journals) {
    memset(payload, 'x', sizeof payload);
    kill_writers(write_event, check_journals, 500);
}

static kl_status add_record(wisdom_file *f, void *item) {
    KLI_TRY(wisdom_expect_key(f, "k"));
    json_t *record =
        json_pack("{s[i] s[i] si}", "config", 1, "problem_size", *(int *)item, "time", 1);
    json_t *columns = json_pack("[s]", "a");
    bool is_added = wisdom_add(f, record, columns);
    json_decref(record);
    json_decref(columns);
    return is_added ? KL_OK : KL_ERROR_FILE;
}

static bool write_record(int item) {
    return wisdom_update("k.wisdom", add_record, &item) == KL_OK;
}

static void check_records(int first, int last) {
    (void)first; /* each write replaces all */
    wisdom_file f;
    memset(is_stored, 0, sizeof is_stored);
    OK(wisdom_open(&f, "k.wisdom"));
    EACH (line, f.lines) {
        cr_assert(line->record && !is_stored[line->facts.problem[0]],
                  "line %zu is damaged or repeated", line->number);
        is_stored[line->facts.problem[0]] = true;
    }
    wisdom_close(&f);
    check_stored(1, last);
}

Test(kills, of_wisdom) {
    kill_writers(write_record, check_records, 3000);
    cr_assert(write_record(MOST_ITEMS - 1));
    cr_assert_str_eq(shell("ls").output, "k.wisdom\n");
}

Test(kills, a_full_disk_leaves_wisdom_as_it_was_and_a_journal_readable) {
    memset(payload, 'x', sizeof payload);
    cr_assert(write_record(1) && write_event(1));
    const char *before = read_file("k.wisdom");
    inject(FULL_DISK, 1);
    bool wrote_event = write_event(2);
    bool wrote_record = write_record(2);
    cr_assert(was_injected() && !wrote_event && !wrote_record);
    CONTAINS(kl_last_error(), "cannot write k.wisdom: No space left");
    cr_assert_str_eq(read_file("k.wisdom"), before);
    cr_assert_str_eq(shell("ls").output, "journals\nk.wisdom\n");
    check_journals(1, 0);
    cr_assert(is_stored[1] && !is_stored[2]);
}
