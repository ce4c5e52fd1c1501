#include "tuner/options.h"

#include "base/file.h"
#include "search/search.h"
#include "store/journal.h"

enum {
    DEFAULT_SECONDS = 600,
    DEFAULT_ITERATIONS = 7,
    MOST_JOBS = 1024
};

static tune_options given = {.output = ".",
                             .strategy = "auto",
                             .conflict = "ignore",
                             .time = -1,
                             .evaluations = SIZE_MAX,
                             .iterations = DEFAULT_ITERATIONS,
                             .replay.tolerance = {-1, -1},
                             .shard = {0, 1}};

const flag tune_flags[] = {
    {"output", 'o', "DIR", FLAG_TEXT, &given.output, .help = "where wisdom goes (default: .)"},
    {"time", 't', "TIME", FLAG_DURATION, &given.time,
     .help = "for each capture, or with run for all kernels together: 90, 1:30 or 2:00:00 "
             "(default: until the search stops gaining, and at most 10:00)"},
    {"evaluations", 'n', "N", FLAG_COUNT, &given.evaluations,
     .help = "stop at N configurations, counting those in the journal"},
    {"strategy", 's', "NAME", FLAG_CHOICE, &given.strategy, .words = STRATEGY_NAMES,
     .help = "auto (the default), bayes, random, exhaustive or block"},
    {"seed", 0, "N", FLAG_NUMBER, &given.seed, .help = "the search's random seed (default: 0)"},
    {"conflict", 'c', "WHAT", FLAG_CHOICE, &given.conflict, .words = "ignore overwrite combine",
     .help = "if there is wisdom already: ignore (the default) skips the capture, overwrite "
             "replaces it, combine lets it compete"},
    {"force", 'f', NULL, FLAG_WORD, &given.conflict, .words = "overwrite",
     .help = "--conflict overwrite"},
    {"combine", 'a', NULL, FLAG_WORD, &given.conflict, .words = "combine",
     .help = "--conflict combine"},
    {"journals", 0, "DIR", FLAG_TEXT, &given.journals,
     .help = "where journals go (default: kltune-journals in the output)"},
    {"iterations", 'i', "N", FLAG_COUNT, &given.iterations,
     .help = "timed samples of each configuration (default: 7)"},
    {"flush-l2", 0, NULL, FLAG_SWITCH, &given.replay.flush_l2,
     .help = "empty the L2 cache before each sample"},
    {"timeout", 0, "TIME", FLAG_DURATION, &given.timeout,
     .help = "the limit for one launch (default: 2 s plus 50 times the captured launch's time)"},
    {"atol", 0, "X", FLAG_REAL, &given.replay.tolerance.atol,
     .help = "absolute tolerance of the verification"},
    {"tolerance", 0, "X", FLAG_REAL, &given.replay.tolerance.atol, .help = "the same as --atol"},
    {"rtol", 0, "X", FLAG_REAL, &given.replay.tolerance.rtol, .help = "relative tolerance"},
    {"scratch", 0, "BUFFER", FLAG_TEXTS, &given.replay.scratch,
     .help = "leave this argument out of the verification; may be repeated"},
    {"no-verify", 0, NULL, FLAG_SWITCH, &given.replay.no_verify, .help = "do not verify at all"},
    {"jobs", 'j', "N", FLAG_COUNT, &given.jobs, .help = "compiling processes (default: the cores)"},
    {"no-pch", 0, NULL, FLAG_SWITCH, &given.no_pch, .help = "never use precompiled headers"},
    {"devices", 0, "LIST", FLAG_TEXT, &given.devices, .help = "the GPUs to use: 0,1,3 or all"},
    {0},
};

tune_options given_tune_options(void) {
    if (given.jobs > MOST_JOBS)
        WRONG_CALL("--jobs is past the limit of %d", MOST_JOBS);
    given.has_time = given.time >= 0;
    if (!given.has_time)
        given.time = DEFAULT_SECONDS;
    if (!given.has_time && given.evaluations == SIZE_MAX &&
        !kli_equal(given.strategy, "exhaustive"))
        given.patience = USUAL_PATIENCE;
    if (!given.journals)
        given.journals =
            path_in(has_extension(given.output, ".wisdom") ? folder_of(given.output) : given.output,
                    JOURNAL_FOLDER);
    return given;
}
