/* Debian's libjansson.a refers to stdin in a way that no shared library may, and only to name it in
 * json_loadf's errors. This one is private to libkl.a, which never reads the real one. */
void *stdin;
