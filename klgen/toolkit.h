/* The CUDA toolkit that klgen reads headers from and checks with. */
#ifndef KLGEN_TOOLKIT_H
#define KLGEN_TOOLKIT_H

#include "cuda/toolkit.h"

/* Ends the program if there is none with headers. */
const kli_toolkit *the_toolkit(void);

/* 13000 for 13.0. */
int toolkit_version(void);

#endif
