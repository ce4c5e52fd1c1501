/* Capturing and tuning for real, at the location that TUNE_LOCATION names. */
#ifndef TESTS_TUNE_FIXTURE_H
#define TESTS_TUNE_FIXTURE_H

#include <jansson.h>

#include "support.h"
#include "tuned.kl.h"

void enter_location(void);
void leave_location(void);
#define SUITE(name) TestSuite(name, .init = enter_location, .fini = leave_location)

enum {
    N = 1000
};

/* Four bytes an element, holding first + i as a float or an int. It lasts until the test ends. */
void *numbers(size_t count, int first, bool are_floats);
float float_at(const float *memory, size_t index);

/* Launches `update` on new buffers, and checks its result. */
void run_update(int n);

/* Leaves update_1000.json. */
void capture_update(void);

/* Leaves wide_1.json and so on, each with a huge space. */
void capture_wide(int count);

/* Gives what the test starts two fake GPUs of its own, or skips the test if there is no fake. */
void use_fake_driver(void);

/* Runs kltune with these arguments, which must give that exit status. Returns its output. */
const char *kltune(int status, const char *arguments);

/* How many lines of the journals have these words. */
size_t in_journals(const char *words);
size_t count_files(const char *pattern);

/* It lasts until the test ends. */
json_t *json_file(const char *path);

/* Replaces the first `from` in a file. */
void edit_file(const char *path, const char *from, const char *to);

#define MEASURED "\"event\": \"measured\""

#endif
