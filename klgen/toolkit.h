/* The CUDA toolkits that klgen reads headers from and compiles with. */
#ifndef KLGEN_TOOLKIT_H
#define KLGEN_TOOLKIT_H

#include "compile/headers.h"
#include "compile/toolkit.h"

/* The one whose headers libclang reads. Ends the program if there is none. */
const kli_toolkit *the_toolkit(void);

/* The one that compiles for "90" or "100f". Ends the program if there is none. */
const kli_toolkit *toolkit_for(const char *architecture);

/* What the last -arch among NVRTC's options names, as "sm_90a" or "compute_80"; else NULL. */
const char *architecture_option(const kli_strings *options);

/* Of the headers: 13000 for 13.0. */
int toolkit_version(void);

#endif
