/* A capture as a script for Kernel Tuner. */
#ifndef KLTUNE_EXCHANGE_EXPORT_H
#define KLTUNE_EXCHANGE_EXPORT_H

#include "capture/capture.h"

/* Ends the program if Kernel Tuner cannot express the capture, or its data is damaged. */
const char *export_script(const capture *c, const char *data_folder);

#endif
