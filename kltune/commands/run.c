/* kltune run: profiles a program, captures the launches that matter, and tunes them. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "addons/common/temporary.h"
#include "addons/record/format/format.h"
#include "base/environment.h"
#include "base/file.h"
#include "commands/commands.h"
#include "environment.h"
#include "folder.h"
#include "program.h"
#include "replay/turn.h"
#include "tuner/batch.h"
#include "tuner/launcher.h"
#include "wisdom/records.h"

enum {
    LARGEST_PROFILE = 256 << 20,
    MOST_CASES = 32
};

#define LEAST_SHARE 0.01
#define SPREAD_SHARE 0.1 /* of its kernel's time, that no size has */

/* Seconds. */
#define QUIET_TIME 1.0    /* after which no other rank's profile is expected */
#define WORTH_ENDING 2.0  /* that a run must have left */
#define LONGEST_WAIT 60.0 /* for a capture, beyond twice the time of the profile */

/* One kernel at one size with one set of baked values, over all processes of the program. */
typedef struct profiled {
    const char *key, *stem, *size, *variant, *baked;
    double time;
    kli_strings varied, varied_at_any_size;
    bool is_tunable, is_pinned, is_tuned;
    const char *left_alone;
    const char *verdict; /* why it is not tuned now */
    const batch_item *item;
} profiled;

typedef struct job {
    char **program;
    tune_options options;
    const char *folder, *captures, *users_wisdom;
    off_t input_position;
    LIST(profiled *) cases;
    double total;
    program_run profiling;
    size_t progress;    /* of the present run: the files that it has left for us, */
    double progress_at; /* and when the last came */
    size_t whole_profiles;
    double first_whole_at;
} job;

static const char tuned_already[] = "is tuned already";

static struct {
    const char *captures;
    double profile_time;
    bool finishes;
} given;

static void prepare_environment(const job *j) {
    for (kli_variable patterns = KLI_CAPTURE; patterns <= KLI_CAPTURE_FORCE; patterns++)
        for (const char *const *name = kli_variable_names(patterns); *name; name++)
            unsetenv(*name);
    setenv("KERNEL_LAUNCHER_WISDOM",
           FORMAT("%s:%s", absolute_path(j->options.output), j->users_wisdom), 1);
    setenv("KERNEL_LAUNCHER_CAPTURE_DIR", j->captures, 1);
    setenv("KERNEL_LAUNCHER_CAPTURE_MARKS", j->folder, 1);
    setenv("KERNEL_LAUNCHER_PROFILE_SECONDS", FORMAT("%.0f", ceil(given.profile_time)), 1);
}

static kl_status run_with(const job *j, const char *purpose, const char *variable,
                          const char *value, program_run *run) {
    printf("Running %s to %s\n", j->program[0], purpose);
    fflush(stdout);
    lseek(STDIN_FILENO, j->input_position, SEEK_SET);
    setenv(variable, value, 1);
    run->words = j->program;
    kl_status status = run_program(run);
    unsetenv(variable);
    if (is_interrupted())
        return INTERRUPTED();
    struct stat input;
    if (status != KL_OK && run != &j->profiling && fstat(STDIN_FILENO, &input) == 0 &&
        S_ISFIFO(input.st_mode))
        kli_set_error("%s; if it reads standard input, which the first run has used up, give it a "
                      "file with '<'",
                      kl_last_error());
    if (run->was_ended)
        printf("Ended %s after %.1f s, so the files that it writes may be incomplete\n",
               j->program[0], run->seconds);
    return status;
}

static void warn(const char *news, void *unused) {
    (void)unused;
    if (news)
        report((place){0}, "warning", "%s", news);
}

/* The program most likely uses the device that it is tuned on. Ranks of one program take no turn,
 * since they would wait for each other. */
static kl_status run_in_turn(const job *j, const char *purpose, const char *name, const char *value,
                             program_run *run) {
    kli_device device;
    turn on_device = {.device = &device, .listen = warn};
    if (find_rank().count == 1 && find_first_device(&j->options, place_alone(), &device) == KL_OK)
        turn_take(&on_device);
    kl_status status = is_interrupted() ? INTERRUPTED() : run_with(j, purpose, name, value, run);
    turn_close(&on_device);
    return status;
}

static void add_names(kli_strings *names, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            must(kli_intern(&heap, names, json_string_value(json_array_get(list, i))));
}

static void add_row(job *j, table *known, const json_t *row) {
    const char *key = kli_string_at(row, "key");
    const char *match = kli_string_at(row, "match");
    double time = json_number_value(json_object_get(row, "time"));
    int64_t problem[3];
    j->total += time;
    if (!key || !match || kli_read_problem(json_object_get(row, "problem_size"), problem) != KL_OK)
        return;
    char size[KLI_SIZE_TEXT];
    kli_print_size(size, problem);
    const char *variant = kli_string_at(row, "variant");
    const char *baked = kli_string_at(row, "baked");
    const char *name = FORMAT("%s %s %s", key, size, variant ? variant : "");
    profiled **slot = (profiled **)table_at(known, name, strlen(name));
    if (!*slot) {
        *(*slot = NEW(profiled, 1)) =
            (profiled){.key = FORMAT("%s", key),
                       .stem = must(kli_file_stem(&heap, key)),
                       .size = FORMAT("%s", size),
                       .variant = FORMAT("%s", variant ? variant : ""),
                       .baked = printable(FORMAT("%.60s", baked ? baked : "")),
                       .is_pinned = true,
                       .is_tuned = true};
        PUSH(j->cases, *slot);
    }
    (*slot)->time += time;
    if (kli_string_at(row, "left_alone"))
        (*slot)->left_alone =
            printable(FORMAT("is left alone: %.200s", kli_string_at(row, "left_alone")));
    add_names(&(*slot)->varied, json_object_get(row, "varied"));
    add_names(&(*slot)->varied_at_any_size, json_object_get(row, "varied_at_any_size"));
    (*slot)->is_tunable |= json_is_true(json_object_get(row, "tunable"));
    (*slot)->is_pinned &= kli_equal(match, "pinned");
    (*slot)->is_tuned &=
        kli_is_one_of(match, "exact pinned") && !json_is_true(json_object_get(row, "unproven"));
}

static int longest_first(const void *a, const void *b) {
    double difference = (*(profiled *const *)b)->time - (*(profiled *const *)a)->time;
    return (difference > 0) - (difference < 0);
}

static kl_status read_profiles(job *j) {
    table known = {0};
    kli_strings paths = list_files(&heap, j->folder, "profile-", ".json");
    EACH (path, paths) {
        json_t *rows;
        KLI_TRY(read_json(*path, LARGEST_PROFILE, &rows));
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_row(j, &known, json_array_get(rows, i));
        json_decref(rows);
    }
    if (!j->cases.count || !(j->total > 0))
        return BAD_FILE(
            "no launch of %s was timed: it must launch a kernel outside a graph capture, through a "
            "launcher or INTERCEPT, and end by exit() or by returning from main",
            j->program[0]);
    qsort(j->cases.items, j->cases.count, sizeof(profiled *), longest_first);
    return KL_OK;
}

static bool is_sibling(const profiled *a, const profiled *b) {
    return kli_equal(a->key, b->key) && kli_equal(a->size, b->size);
}

/* The heaviest of those that differ only in baked values stands for all, which its record serves
 * too. */
static double weight_of(const job *j, const profiled *c) {
    double time = 0;
    EACH (other, j->cases) {
        if (is_sibling(c, *other) && !(time > 0) && *other != c)
            return c->time;
        time += is_sibling(c, *other) ? (*other)->time : 0;
    }
    return time;
}

/* Of a kernel whose time is spread over many sizes, the heaviest stands for all. Else 0. */
static double weight_as_stand_in(const job *j, const profiled *c) {
    double time = 0;
    EACH (other, j->cases) {
        if (kli_equal(c->key, (*other)->key) && !(time > 0) && *other != c)
            return 0;
        time += kli_equal(c->key, (*other)->key) ? (*other)->time : 0;
    }
    return weight_of(j, c) < SPREAD_SHARE * time ? time : 0;
}

static bool has_sibling(const job *j, const profiled *c) {
    EACH (other, j->cases)
        if (*other != c && is_sibling(c, *other))
            return true;
    return false;
}

/* Its records of other sizes serve this program's next run too, and are probed on this capture. */
static bool renews_records(const job *j, const profiled *c) {
    for (profiled *const *other = j->cases.items; *other != c; other++)
        if (kli_equal((*other)->key, c->key))
            return false;
    wisdom_file f;
    bool has_unproven = false;
    if (wisdom_open(&f, must(kli_wisdom_path(&heap, j->options.output, c->key))) == KL_OK)
        EACH (line, f.lines)
            has_unproven |= line->record && kli_record_standing(&line->facts, NULL) <= 0;
    wisdom_close(&f);
    return has_unproven && !j->options.replay.no_verify;
}

/* Returns the patterns that capture them. */
static const char *choose_cases(job *j) {
    kli_strings patterns = {0};
    EACH (each, j->cases) {
        profiled *c = *each;
        bool renews = renews_records(j, c);
        if (!c->is_tunable)
            c->verdict = c->left_alone ? c->left_alone : "has no tunable";
        else if (c->is_pinned)
            c->verdict = "is pinned";
        else if (c->is_tuned && !renews && kli_equal(j->options.conflict, "ignore"))
            c->verdict = tuned_already;
        else if ((fmax(weight_of(j, c), weight_as_stand_in(j, c)) < LEAST_SHARE * j->total &&
                  !renews) ||
                 patterns.count == MOST_CASES)
            c->verdict = "takes too little time";
        else
            PUSH(patterns, FORMAT("%s@%s%s", c->stem, c->size,
                                  has_sibling(j, c) ? FORMAT("#%s", c->variant) : ""));
    }
    return joined(&patterns, ",");
}

static const char *capture_path(const job *j, const profiled *c) {
    const char *variant = has_sibling(j, c) && *c->variant ? FORMAT(".%s", c->variant) : "";
    return path_in(j->captures, FORMAT("%s_%s%s.json", c->stem, c->size, variant));
}

/* The heaviest go first, so that they are done if the time runs out. */
static bool tune_cases(job *j) {
    /* Shared, since each device's tuner is a process. */
    batch items = {.items = mmap(NULL, MOST_CASES * sizeof(batch_item), PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (items.items == MAP_FAILED)
        out_of_memory();
    bool wants_any = false;
    EACH (each, j->cases) {
        profiled *c = *each;
        const char *path = capture_path(j, c);
        wants_any |= !c->verdict;
        if (!c->verdict && !kli_is_file(path))
            c->verdict = "could not be captured";
        if (c->verdict)
            continue;
        double for_all = weight_as_stand_in(j, c);
        items.items[items.count] =
            (batch_item){.path = path,
                         .weight = fmax(c->time, for_all),
                         .varied = for_all > 0 ? c->varied_at_any_size : c->varied};
        c->item = &items.items[items.count++];
    }
    return tune_weighted(&items, &j->options) && (items.count || !wants_any);
}

static void print_table(const job *j) {
    int width = (int)strlen("kernel");
    EACH (c, j->cases)
        width = (int)strlen((*c)->key) > width ? (int)strlen((*c)->key) : width;
    printf("\n%-*s  %-16s %7s %11s %11s\n", width, "kernel", "size", "share", "before", "after");
    for (size_t i = 0; i < j->cases.count; i++) {
        const profiled *c = j->cases.items[i];
        const tune_result *r = c->item ? &c->item->result : NULL;
        if (i >= MOST_CASES && !r)
            continue;
        printf("%-*s  %-16s %6.1f%% ", width, c->key, c->size, 100 * c->time / j->total);
        if (r && r->why_not)
            printf("%11s %11s  %s", r->time > 0 ? duration_text(r->time) : "-", "-", r->why_not);
        else if (r && r->time > 0 && r->captured_time > 0)
            printf("%11s %11s  %.2fx%s%s%s", duration_text(r->captured_time),
                   duration_text(r->time), r->captured_time / r->time,
                   r->is_within_noise ? ", within the noise and not in the total" : "",
                   r->has_condition ? ", with a condition" : "",
                   r->has_bug ? "; see the warning above" : "");
        else if (r && r->time > 0)
            printf("%11s %11s", "-", duration_text(r->time));
        else
            printf("%11s %11s  %s", "-", "-",
                   !r                    ? c->verdict
                   : r->was_skipped      ? tuned_already
                   : !c->item->was_begun ? "no time was left"
                                         : "failed");
        printf(has_sibling(j, c) && *c->baked ? "  (bakes in %s)\n" : "\n", c->baked);
    }
}

static void print_how_to_go_on(const job *j) {
    bool was_cut_short = false;
    bool was_tuned = false;
    EACH (c, j->cases) {
        const batch_item *item = (*c)->item;
        was_cut_short |= item && item->result.was_cut_short;
        was_tuned |= item ? item->result.was_skipped : (*c)->verdict == tuned_already;
    }
    if (was_cut_short)
        puts("The time ran out before every search had ended. To go on from there, run this again "
             "with --force.");
    else if (was_tuned)
        puts("A kernel is tuned already if the program found a record for it, embedded or in a "
             "wisdom folder. --force tunes it again.");
}

static size_t count_files(const char *folder, const char *prefix, const char *suffix) {
    KLI_SCRATCH(arena);
    return list_files(&arena, folder, prefix, suffix).count;
}

/* The profile has what the program ran, and the finals how much faster the winner is. */
static void print_gain(const job *j) {
    double saved = 0;
    bool has_wisdom = false;
    bool has_news = false;
    EACH (c, j->cases) {
        const tune_result *r = (*c)->item ? &(*c)->item->result : NULL;
        bool has_record = r && !r->why_not && r->time > 0;
        has_news |= has_record;
        has_wisdom |= (*c)->is_tuned && !(*c)->is_pinned;
        if (has_record && r->captured_time > 0 && !r->is_within_noise)
            saved += (*c)->time * (1 - r->time / r->captured_time);
    }
    if (!has_news && !(has_wisdom && count_files(j->options.output, "", ".wisdom"))) {
        printf("\nNo kernel got %swisdom, so the program runs as before.\n",
               has_wisdom ? "new " : "");
        return;
    }
    kli_strings words = {0};
    for (char **word = j->program; *word; word++)
        PUSH(words, shell_word(*word));
    const char *folders = j->options.output;
    if (*j->users_wisdom && !kli_equal(j->users_wisdom, folders))
        folders = FORMAT("%s:%s", folders, j->users_wisdom);
    printf("\nAll these kernels together: %s before, and about %s with the wisdom: %.2fx. To use "
           "it:\n    KERNEL_LAUNCHER_WISDOM=%s%s %s\n",
           duration_text(j->total), duration_text(j->total - saved), j->total / (j->total - saved),
           *folders == '/' ? "" : "$PWD/", shell_word(folders), joined(&words, " "));
}

/* The seconds since that count last changed. */
static double note_progress(job *j, size_t count, double seconds) {
    if (count != j->progress)
        j->progress_at = seconds;
    j->progress = count;
    return seconds - j->progress_at;
}

static bool has_profile(double seconds, void *user) {
    job *j = user;
    if (given.finishes || !(given.profile_time > 0))
        return false;
    size_t partial = count_files(j->folder, KLI_PARTIAL_PROFILE, ".json");
    if (partial)
        return note_progress(j, partial, seconds) > QUIET_TIME;
    /* A script may run short programs, none of which reaches the time. */
    size_t whole = count_files(j->folder, "profile-", ".json");
    bool has_another = whole > j->whole_profiles;
    j->first_whole_at = j->whole_profiles ? j->first_whole_at : seconds;
    j->whole_profiles = whole;
    return has_another && seconds > j->first_whole_at + given.profile_time;
}

static bool has_captures(double seconds, void *user) {
    job *j = user;
    const program_run *first = &j->profiling;
    if (given.finishes || (!first->was_ended && seconds + WORTH_ENDING > first->seconds))
        return false;
    size_t wanted = 0;
    EACH (c, j->cases)
        wanted += !(*c)->verdict;
    size_t count = count_files(j->folder, "", KLI_CAPTURE_MARK);
    double waited = note_progress(j, count, seconds);
    return !count_files(j->captures, "", ".json.lock") &&
           (count >= wanted || waited > 2 * first->seconds + LONGEST_WAIT);
}

static kl_status run_job(job *j, bool *is_good) {
    prepare_environment(j);
    j->profiling = (program_run){.has_done_enough = has_profile, .user = j};
    KLI_TRY(run_in_turn(j, "see where its time goes", "KERNEL_LAUNCHER_PROFILE", j->folder,
                        &j->profiling));
    j->progress_at = 0;
    KLI_TRY(read_profiles(j));
    const char *patterns = choose_cases(j);
    EACH (c, j->cases)
        if (!(*c)->verdict && kli_is_file(capture_path(j, *c)))
            return BAD_FILE("the capture %s exists, and may be of older code; delete it, or give "
                            "--captures an empty folder",
                            capture_path(j, *c));
    if (*patterns)
        KLI_TRY(run_in_turn(j, FORMAT("capture %s", patterns), "KERNEL_LAUNCHER_CAPTURE_FORCE",
                            patterns, &(program_run){.has_done_enough = has_captures, .user = j}));
    *is_good = tune_cases(j);
    print_table(j);
    print_how_to_go_on(j);
    print_gain(j);
    return KL_OK;
}

static const flag own_flags[] = {
    {"captures", 0, "DIR", FLAG_TEXT, &given.captures,
     .help = "keep the captures there (default: they are deleted)"},
    {"profile-time", 0, "TIME", FLAG_DURATION, &given.profile_time,
     .help = "end the first run this long after its first launch (default: let it finish)"},
    {"finish", 0, NULL, FLAG_SWITCH, &given.finishes,
     .help = "never end the program, so that its output files are whole"},
    {0},
};

static int tune_program(kli_strings program) {
    job j = {.program = (char **)program.items,
             .options = given_tune_options(),
             .input_position = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    if (!program.count)
        WRONG_CALL("give the program after --, as in: kltune run -- ./app");
    if (has_extension(j.options.output, ".wisdom") ||
        strpbrk(absolute_path(j.options.output), ":;,"))
        WRONG_CALL("--output must be a folder, with no ':', ';' or ',' in its path");
    j.options.renews = true;
    const char *wisdom = kli_variable_read(&heap, KLI_WISDOM).text;
    j.users_wisdom = wisdom ? wisdom : "";
    drop_debugging_variables();
    catch_interrupts();
    /* Beside the wisdom, since the ranks of a job on other nodes must reach it. */
    kli_temporary folder;
    require((place){0}, kli_make_folders(absolute_path(j.options.output), 0777));
    if (!kli_temporary_create(&folder, absolute_path(j.options.output), "kltune-run", 0777))
        require((place){0}, kli_cannot("create a folder in", j.options.output));
    /* The program inherits the lock, since it may outlive a kill of this process. */
    fcntl(folder.lock, F_SETFD, 0);
    j.folder = folder.path;
    j.captures = given.captures ? absolute_path(given.captures) : j.folder;
    bool is_good = false;
    if (run_job(&j, &is_good) != KL_OK)
        report((place){0}, "error", "%s", kl_last_error());
    kli_temporary_remove(&folder);
    if (given.captures)
        kli_temporary_sweep(j.captures);
    return is_good ? 0 : 1;
}

const command run_command = {
    .name = "run",
    .arguments = "[OPTION]... -- PROGRAM [ARGUMENT]...",
    .summary = "Find, capture and tune the kernels that take a program's time.",
    .details = "It runs the program twice: to see which kernels and sizes take its time, and to "
               "capture those. The second run is ended once it has done that. Then it tunes them, "
               "sharing the time by their weight.",
    .flags = {tune_flags, own_flags},
    .run = tune_program,
    .runs_program = true,
    .has_own_page = true,
};
