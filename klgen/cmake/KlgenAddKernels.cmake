# klgen_add_kernels(<target> <spec or source>...
#                   [INCLUDE_DIRECTORIES <dir>...] [DEFINES <NAME[=VALUE]>...]
#                   [OPTIONS <NVRTC option>...] [WISDOM <dir>...]
#                   [ARCHITECTURES <80 90a ...>] [NO_CHECK])
#
# Generates each file's stubs into the target, puts their headers on its include path, and links
# it with libkl. KLGEN_EXECUTABLE, if set, is the klgen that runs.

include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

# The depfile names the wisdom that was read. This writes a list of the files there are, which changes
# when one comes or goes; the folder's own date would change with any other file too.
function(_klgen_list_wisdom list_file)
  set(files "")
  foreach(folder IN LISTS ARGN)
    string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${folder}")
    file(GLOB found CONFIGURE_DEPENDS "${pattern}/*.[wW][iI][sS][dD][oO][mM]")
    list(APPEND files ${found})
  endforeach()
  file(CONFIGURE OUTPUT "${list_file}" CONTENT "@files@\n" @ONLY)
endfunction()

function(_klgen_choose_generator result)
  if(KLGEN_EXECUTABLE)
    find_program(klgen_named "${KLGEN_EXECUTABLE}" NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
    if(NOT klgen_named)
      message(FATAL_ERROR "KLGEN_EXECUTABLE is '${KLGEN_EXECUTABLE}', which is no program")
    endif()
    set(${result} "${klgen_named}" PARENT_SCOPE)
    return()
  endif()
  if(TARGET klgen::klgen)
    get_target_property(is_installed klgen::klgen IMPORTED)
    if(is_installed OR NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
      set(${result} klgen::klgen PARENT_SCOPE)
      return()
    endif()
  endif()
  message(FATAL_ERROR "klgen_add_kernels has no klgen that runs on this machine: set KLGEN_EXECUTABLE to one")
endfunction()

function(klgen_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_CHECK" "" "INCLUDE_DIRECTORIES;DEFINES;OPTIONS;WISDOM;ARCHITECTURES")
  if(NOT TARGET ${target} OR NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "klgen_add_kernels takes a target, then at least one .yaml or .cu file")
  endif()

  _klgen_choose_generator(generator)
  set(flags)
  set(folders)
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT folder MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    endif()
    if(NOT folder MATCHES "\\$<")
      string(REPLACE ">" "$<ANGLE-R>" folder "${folder}")
    endif()
    # A generator expression may give several folders, or none. $<1:...> keeps commas in a path.
    list(APPEND flags "$<$<BOOL:$<1:${folder}>>:-I$<JOIN:$<1:${folder}>,$<SEMICOLON>-I>>")
    list(APPEND folders "${folder}")
  endforeach()
  list(TRANSFORM arg_DEFINES PREPEND "-D")
  list(TRANSFORM arg_OPTIONS PREPEND "--option=")
  list(TRANSFORM arg_ARCHITECTURES PREPEND "--arch=")
  list(APPEND flags ${arg_DEFINES} ${arg_OPTIONS} ${arg_ARCHITECTURES})
  set(wisdom)
  foreach(folder IN LISTS arg_WISDOM)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND wisdom "${folder}")
    list(APPEND flags "--wisdom=${folder}")
  endforeach()
  if(arg_NO_CHECK)
    list(APPEND flags --no-check)
  endif()

  get_target_property(target_folder ${target} BINARY_DIR)
  set(out "${target_folder}/${target}.kl")
  foreach(input IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH input NORMALIZE)
    cmake_path(GET input STEM LAST_ONLY stem)
    cmake_path(GET input PARENT_PATH input_folder)
    get_property(stems TARGET ${target} PROPERTY KLGEN_STEMS)
    if(stem IN_LIST stems)
      message(FATAL_ERROR "klgen_add_kernels: two files of ${target} would both generate ${stem}.kl.c")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY KLGEN_STEMS "${stem}")
    string(REPLACE ">" "$<ANGLE-R>" input_folder "${input_folder}")
    list(APPEND folders "${input_folder}")

    set(depends "${input}" "${generator}")
    if(wisdom)
      _klgen_list_wisdom("${out}/${stem}.kl.list" ${wisdom})
      list(APPEND depends "${out}/${stem}.kl.list")
    endif()

    set(outputs "${out}/${stem}.kl.c" "${out}/${stem}.kl.h")
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND "${generator}" -o "${out}" --depfile "${out}/${stem}.kl.d" ${flags} "${input}"
      DEPENDS ${depends}
      DEPFILE "${out}/${stem}.kl.d"
      COMMENT "Generating ${stem}.kl.c for ${target}"
      VERBATIM COMMAND_EXPAND_LISTS)
    target_sources(${target} PRIVATE ${outputs})
    if(NOT CMAKE_C_COMPILER_LOADED)
      set_source_files_properties("${out}/${stem}.kl.c" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
    endif()
    # A rule serves only the targets of its own folder.
    if(NOT target_folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
      string(MAKE_C_IDENTIFIER "${target}_klgen_${stem}" driver)
      add_custom_target(${driver} DEPENDS ${outputs})
      add_dependencies(${target} ${driver})
      set_source_files_properties(${outputs} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
    endif()
  endforeach()

  # A generated header includes the kernel's C headers from these folders.
  foreach(folder IN ITEMS "${out}" ${folders})
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  endforeach()
  # target_link_libraries would force one of its two forms on the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES klgen::kl)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES klgen::kl)
endfunction()
