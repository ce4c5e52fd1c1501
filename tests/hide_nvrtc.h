/* Stands in for a machine that has only the driver. libkl looks for NVRTC with stat, which a
 * program that links hide_nvrtc.c replaces. */
#ifndef TESTS_HIDE_NVRTC_H
#define TESTS_HIDE_NVRTC_H

#include <stddef.h>

void hide_nvrtc(void);
void hide_nvrtc_outside(const char *prefix);

/* How often a path of NVRTC's has been tried, hidden or not. */
size_t nvrtc_searches(void);

#endif
