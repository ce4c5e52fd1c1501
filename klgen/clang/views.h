/* What libclang is given: the files and options for each way of looking at a source. */
#ifndef KLGEN_CLANG_VIEWS_H
#define KLGEN_CLANG_VIEWS_H

#include <clang-c/Index.h>

#include "klgen/slice/reach.h"

#define FOLDER "/klgen/"
#define PROGRAM FOLDER "program.cpp"
#define QUESTIONS FOLDER "questions.h"
#define PROBE "kl_probe_"
#define INSTANCE_MARK "kl_instance_"

typedef enum view {
    /* With our stand-ins for the standard headers, as under NVRTC. These are quick. */
    VIEW_SIGNATURES, /* of what is reached */
    VIEW_SURVEY,     /* all of the user's code, with its bodies */
    VIEW_NVRTC_MACROS,
    /* With the real headers, as under nvcc. */
    VIEW_WHOLE, /* all declarations */
    VIEW_NVCC_MACROS,
    VIEW_INSTANCES /* each instance of a kernel gives an error: INSTANCE_MARK and its item's index
                    */
} view;

typedef struct parse_request {
    view view;
    const reach *reach;
    const char *program; /* macros and includes, as libkl writes them */
    const kli_strings *options;
    const char *architecture;
    bool reads_bodies;
    bool has_helpers;      /* those of templates/questions.h */
    kli_strings questions; /* declarations to append; the nth names itself PROBE<n> through '@' */
} parse_request;

typedef struct parse_input {
    LIST(struct CXUnsavedFile) files;
    kli_strings options;
    unsigned flags;
} parse_input;

parse_input input_for(const parse_request *request);

#endif
