/* Green contexts, for the tests. With GREEN_MULTIPROCESSORS=N, a program that has green.c linked in
 * or preloaded begins in one of that size. */
#ifndef TESTS_GPU_GREEN_H
#define TESTS_GPU_GREEN_H

#include <cuda.h>

/* On device 0; NULL if the driver or the headers have none. `stream` may be NULL. */
CUcontext new_green_context(unsigned multiprocessors, CUstream *stream);

#endif
