# klgen_embed_templates(<target> <array> <folder> <glob>...) builds text files into a target, as
# a kl_source array. At build time, this file runs as a script to write that array.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(klgen_embed_templates target array folder)
    list(TRANSFORM ARGN PREPEND "${folder}/")
    file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false ${ARGN})
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${array}.c")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-Darray=${array}" "-Dfolder=${folder}" "-Dfiles=${files}"
              "-Doutput=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endfunction()
  return()
endif()

set(code "#include \"kl/spec.h\"\n\nconst kl_source ${array}[] = {\n")
foreach(path IN LISTS files)
  file(RELATIVE_PATH name "${folder}" "${path}")
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND code "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE "${output}" "${code}    {0},\n};\n")
