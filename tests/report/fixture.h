/* Journals written by hand, and kltune as users run it. */
#ifndef TESTS_REPORT_FIXTURE_H
#define TESTS_REPORT_FIXTURE_H

#include <jansson.h>

#include "support.h"

#define SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)

/* Runs kltune with these arguments, which must give that exit status. Returns its output. */
const char *kltune(int status, const char *arguments);

/* Writes kltune-journals/NAME.journal. */
void write_journal(const char *name, const char *text);

/* The macros take JSON as text, and in it ` stands for a double quote. */
const char *quoted(const char *text);

#define START_WITH(fields)                                                                         \
    "{`event`: `start`, `journal_version`: 1, `key`: `fill`, `setup`: `s1`, `shard`: [0, 1], "     \
    "`problem_size`: [1000, 1, 1], `tunable_parameters`: [`threads`, `ITEMS`], "                   \
    "`default`: [64, 1], " AT("10:00:00") ", " fields "}\n"
#define AT(time) "`environment`: {`device_name`: `Fake GPU`, `date`: `2025-01-01T" time "Z`}"
#define ON_HOST "`environment`: {`device_name`: `Fake`, `location`: `host`}"
#define START START_WITH("`strategy`: `bayes`")
#define TIMED(event, config, time, noise, elapsed)                                                 \
    "{`event`: `" event "`, `config`: [" config "], `status`: `ok`, `time`: " #time                \
    ", `noise`: " #noise ", `compile_time`: 250, `elapsed`: " #elapsed "}\n"
#define RAN(config, time, elapsed) TIMED("measured", config, time, 0.01, elapsed)
#define FINAL(config, time, noise) TIMED("final", config, time, noise, 1)
#define FAILED(config, status, reason, elapsed)                                                    \
    "{`event`: `measured`, `config`: [" config "], `status`: `" status "`, `reason`: `" reason     \
    "`, `elapsed`: " #elapsed "}\n"
#define WINNER(config, time, noise, default_time)                                                  \
    "{`event`: `winner`, `config`: [" config "], `time`: " #time ", `noise`: " #noise              \
    ", `default_time`: " #default_time "}\n"
#define END(elapsed) "{`event`: `end`, `elapsed`: " #elapsed "}\n"

/* Several of those as one text. */
#define LINES(...) lines_of((const char *const[]){__VA_ARGS__, NULL})
const char *lines_of(const char *const *lines);

/* A whole run, whose finals overturn the search. */
const char *whole_run(void);

#endif
