/* NVRTC defines assert itself, but before it can see a #define of NDEBUG. */
#ifdef NDEBUG
#undef assert
#define assert(...) ((void)0)
#endif
