#ifdef FIELDS
#error this is the host's alone
#endif

__global__ void alone() {}
