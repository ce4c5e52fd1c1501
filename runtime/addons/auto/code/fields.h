/* The integers and the pointers in a launch's parameters, also inside structs. */
#ifndef KLI_AUTO_FIELDS_H
#define KLI_AUTO_FIELDS_H

#include "spec/model.h"

typedef struct kli_named_field {
    const char *name; /* as expressions know it */
    kli_field field;
} kli_named_field;

typedef KLI_LIST(kli_named_field) kli_named_fields;

typedef struct kli_launch_fields {
    kli_named_fields integers; /* of the kernel's arguments, and then of the inputs */
    kli_named_fields pointers;
} kli_launch_fields;

kl_status kli_list_fields(kli_arena *arena, const kli_model *model, kli_launch_fields *fields);

/* Whether the member is a part of the parameter itself, and not of what that points to. */
bool kli_is_member_of(const kl_member *member, const kl_parameter *parameter);

/* Its bytes, with zeros above them. */
static inline uint64_t kli_field_bits(const kli_field *field, const void *const *args) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)args[field->parameter] + field->offset, field->size);
    return bits;
}

#endif
