#include "table.cuh"
