# libkl.a is one object with jansson inside, in which only the public names are global. So nothing
# clashes with a program's own jansson or json-c, which share names.

find_library(KLGEN_JANSSON_ARCHIVE libjansson.a HINTS "${KLGEN_JANSSON_INCLUDE_DIR}/.." PATH_SUFFIXES lib lib64)
if(NOT KLGEN_JANSSON_ARCHIVE)
  message(FATAL_ERROR "KLGEN_STATIC needs libjansson.a: install libjansson-dev, or set KLGEN_JANSSON_ARCHIVE")
endif()

add_library(kl_static OBJECT static.c)
set_target_properties(kl_static PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
set(objects ${library_rooms} kl_static)
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
  list(APPEND flags "${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET}")
endif()
if(lto)
  list(APPEND flags ${lto} -flinker-output=nolto-rel)
endif()
add_custom_command(
  OUTPUT kl.o
  COMMAND "${CMAKE_C_COMPILER}" ${flags} -r -nostdlib ${objects} "${KLGEN_JANSSON_ARCHIVE}" -o kl.o
  COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=kl_* kl.o
  DEPENDS ${library_rooms} kl_static ${objects} "${KLGEN_JANSSON_ARCHIVE}"
  VERBATIM COMMAND_EXPAND_LISTS)

add_library(kl STATIC "${CMAKE_CURRENT_BINARY_DIR}/kl.o")
set_target_properties(kl PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(kl INTERFACE pthread ${CMAKE_DL_LIBS} m)
# Threads call back into libkl as they end, so a library that holds it must never be unloaded.
target_link_options(kl INTERFACE LINKER:-z,nodelete)
