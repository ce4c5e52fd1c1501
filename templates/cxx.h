
#if defined(__cplusplus) && !defined(KL_STUB_DEFINITIONS)
#include <kl/stub.hpp>
${layer}#endif
