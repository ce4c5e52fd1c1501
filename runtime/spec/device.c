#include "spec/device.h"

#define NAMES(upper, lower) {"device." #lower, "DEVICE_" #upper},
const char *const kli_device_names[KLI_DEVICE_ATTRIBUTE_COUNT][2] = {
    {"device.compute_capability", "DEVICE_COMPUTE_CAPABILITY"}, KLI_DEVICE_ATTRIBUTES(NAMES)};
