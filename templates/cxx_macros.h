
#if defined(__cplusplus) && !defined(KL_STUB_DEFINITIONS)
${macros}#endif
