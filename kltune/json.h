/* JSON as kltune reads and writes it. Running out of memory ends the program. */
#ifndef KLTUNE_JSON_H
#define KLTUNE_JSON_H

#include "addons/record/format/format.h"
#include "util.h"
#include "wisdom/lines.h"

#define BAD_FILE(...) KLI_FAIL(KL_ERROR_FILE, __VA_ARGS__)

/* The result is the caller's. The error has the file, line and column. */
kl_status read_json(const char *path, size_t limit, json_t **json);

/* On one line, without its end, and with no more digits than the numbers need. The caller frees
 * it. */
char *json_line(const json_t *json);

/* Rounded to six digits, which is more than any measurement has. */
json_t *json_measured(double value);

/* Takes over the value. */
void json_put(json_t *object, const char *key, json_t *value);

#endif
