/* The part of a source that some kernels need: what they name, what that names, and so on.
 * The rest, host code and other kernels alike, is blanked out. */
#ifndef KLGEN_REACH_H
#define KLGEN_REACH_H

#include "klgen/slice/outline.h"

typedef struct reach {
    outline *o;
    bool signatures_only; /* does not look into bodies, except those of constexpr functions */
    bool keeps_all_helpers;
    bool launches_kernels;
    bool asks_about_types; /* with decltype or a trait, which can see host functions too */
    bool *declared_items;  /* host functions that are kept for that, without their bodies */
    size_t word_count;
    unsigned char *word_marks;
    bool *kept_items, *seen_directives;
    bool *deciding; /* of the directives: those that the code depends on, and not only has */
    LIST(word *) words;
    size_t deciding_words; /* how many of the first words the code depends on */
    LIST(const item *) items;
    size_t words_done, items_done;
} reach;

enum {
    MARK_NAMED = 1,
    MARK_CALLED = 2,
    MARK_IN_STD = 4,
    MARK_TESTED = 8, /* by an #if */
    MARK_MEMBER = 16 /* after a dot or an arrow, which names no item */
};

/* `texts` are pieces of C++ from a spec, whose names count as used. */
reach *reach_from(outline *o, bool signatures_only, const kli_strings *texts);
void reach_item(reach *r, const item *root);

/* Follows the roots. */
void reach_close(reach *r);

unsigned reach_marks(const reach *r, const char *text);

typedef enum method_fate {
    METHOD_KEPT,
    METHOD_DECLARED, /* without its body */
    METHOD_HOLLOWED, /* without its parameters too: it is only there for the class's layout */
    METHOD_DROPPED
} method_fate;

method_fate fate_of(const reach *r, const item *class_item, const item *method);

/* headers.c */

typedef enum header_fate {
    HEADER_KEPT,
    HEADER_DROPPED,
    HEADER_MISSING
} header_fate;
header_fate fate_of_include(const reach *r, const directive *include);

/* Of a missing header: it is taken for a host header, and left out. */
bool is_missing_host_header(const outline *o, const directive *include);

/* Standard headers that the code needs and may not include itself, as nvcc would. Each is <name>.
 */
kli_strings implied_headers(const reach *r);

/* Toolkit headers that the source includes before all else, and that can so precede our macros. */
kli_strings leading_headers(const reach *r);

#endif
