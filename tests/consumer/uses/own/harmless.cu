#include "harmless.cuh"
