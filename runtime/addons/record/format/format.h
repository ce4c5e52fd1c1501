/* The capture format: Kernel Launcher's, with keys and operators added. libkl writes it, and kltune
 * reads it. */
#ifndef KLI_CAPTURE_H
#define KLI_CAPTURE_H

#include <jansson.h>

#include "spec/keys.h"
#include "spec/model.h"

#define KLI_CHUNK_FILE "chunk_%s.bin" /* with its checksum */

enum {
    KLI_CAPTURE_VERSION = 2,     /* only of a capture that needs it */
    KLI_CAPTURE_ALIGNMENT = 4096 /* a replayed pointer is the original modulo this */
};

/* As in the names of captures: 64, 64x32 or 64x1x8. */
enum {
    KLI_SIZE_TEXT = 64
};
void kli_print_size(char text[KLI_SIZE_TEXT], const int64_t problem[3]);

/* Whether captures have this key, and the spec gives it. */
bool kli_is_captured(const kl_spec *spec, const kli_key *key);

/* How a capture spells each operation; NULL for the leaves that it has as values. */
extern const char *const kli_operator_names[KLI_OP_GREATER_EQUAL + 1];

/* The functions that return JSON give NULL if out of memory, as jansson's do, and these two take
 * over a value that may be NULL. They give NULL, and release the container, on any failure. */
json_t *kli_json_set(json_t *object, const char *key, json_t *value);
json_t *kli_json_append(json_t *array, json_t *value);

/* The same, in hexadecimal digits. A hash of 0 is left out. */
json_t *kli_json_set_hash(json_t *object, const char *key, uint64_t hash);

json_t *kli_json_bytes(const void *bytes, size_t size);

/* A string, or its bytes if it is not UTF-8. */
json_t *kli_json_text(const char *text);
json_t *kli_json_axes(const int64_t axes[3]);

/* A number, boolean or string. */
json_t *kli_json_value(kli_value value);

/* What wisdom, captures and journals say about where and when they were made. */
json_t *kli_json_environment(const kli_device *device);

/* Indented. Unlike json_dumps, it notices every allocation that fails. */
const char *kli_json_dump(kli_arena *arena, const json_t *json);

/* How kltune run learns that it may end a program: a file that begins, and files that end so. */
#define KLI_PARTIAL_PROFILE "profile-part-"
#define KLI_CAPTURE_MARK ".final"

#endif
