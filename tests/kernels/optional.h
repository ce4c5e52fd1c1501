// The header is missing when the stubs are generated.
#if __has_include("supplied_later.h")
#include "supplied_later.h"
#endif
