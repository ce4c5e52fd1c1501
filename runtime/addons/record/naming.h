/* What tells one captured launch from another, and which file it gets. */
#ifndef KLI_NAMING_H
#define KLI_NAMING_H

#include "addons/record/format/format.h"
#include "launch/call.h"

enum {
    KLI_VARIANT_TEXT = 13
};

typedef struct kli_launch_name {
    const char *key;
    uint64_t baked, policy;
    const char *stem; /* the key, as files spell it */
    char size[KLI_SIZE_TEXT];
    char variant[KLI_VARIANT_TEXT]; /* for all else that tells it from others; may be empty */
} kli_launch_name;

/* Its strings live in `arena`. */
kl_status kli_name_launch(kli_arena *arena, const kli_call *call, kli_launch_name *name);

/* Adds it to a capture, with the hashes of the kernel's code. */
json_t *kli_json_name(json_t *json, const kli_call *call, const kli_launch_name *name);

/* FOLDER/STEM_SIZE.json, with the variant before .json if `with_variant`. NULL if out of memory. */
const char *kli_capture_path(kli_arena *arena, const char *folder, const kli_launch_name *name,
                             bool with_variant);

typedef enum kli_occupant {
    KLI_NO_CAPTURE,
    KLI_SAME_CAPTURE, /* or a file that cannot be read */
    KLI_OTHER_VARIANT,
    KLI_OTHER_CODE
} kli_occupant;

/* What is at that path. */
kli_occupant kli_look_at_capture(const char *path, const kli_call *call,
                                 const kli_launch_name *name);

#endif
