
#ifndef KL_HAS_${name}
#define KL_HAS_${name}
#if ${condition}__has_include(<${header}>)
#include <${header}>
typedef ${original} ${name};
#else
typedef ${keyword} ${name} ${name};
${definition}#endif
#endif
