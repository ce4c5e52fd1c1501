#include "scale.kl.h"

kl_status scale_four(float *values);

kl_status scale_four(float *values) {
    return kl_launch_scale(NULL, (struct Range){4}, values);
}
