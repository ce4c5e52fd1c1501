# The step of klgen_add_kernels that runs `klgen uses`. It depends on all of the target's CUDA sources,
# so it stands apart: an edit of one must not generate the launchers again.

function(_klgen_list_host_sources target list_file)
  # Only this finds a source whose LANGUAGE was set.
  _klgen_own_sources(known ${target} CUDA)
  list(JOIN known "\n" known)
  string(REPLACE ">" "$<ANGLE-R>" lines "${known}\n")
  # Only this finds those of generator expressions, linked libraries and later calls.
  set(all "$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,\\.cu$>")
  string(APPEND lines "$<JOIN:$<FILTER:${all},INCLUDE,^/>,\n>\n")
  foreach(kind SOURCE BINARY)
    set(folder "$<TARGET_PROPERTY:${target},${kind}_DIR>/")
    string(APPEND lines "${folder}$<JOIN:$<FILTER:${all},EXCLUDE,^/>,\n${folder}>\n")
  endforeach()
  file(GENERATE OUTPUT "${list_file}" CONTENT "${lines}" TARGET ${target})
endfunction()

function(_klgen_add_uses_step target call)
  get_property(intercepts TARGET ${target} PROPERTY KLGEN_INTERCEPTS)
  if(intercepts OR NOT CMAKE_CUDA_COMPILER_LOADED)
    return()
  endif()
  foreach(name generator out flags flags_file inputs)
    get_property(${name} TARGET ${target} PROPERTY KLGEN_USES_${call}_${name})
  endforeach()
  set(checked "${out}/${call}.uses")
  set(list_file "${out}/${call}.sources.$<CONFIG>")
  _klgen_list_host_sources(${target} "${list_file}")
  if(flags_file)
    list(APPEND flags "--nvcc-flags=${flags_file}")
  endif()
  # The depfile names the sources too, but it cannot have them generated first. A rule serves only
  # the targets of its own folder.
  get_target_property(target_folder ${target} BINARY_DIR)
  set(sources)
  if(target_folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
    set(sources "$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,\\.(cu|cuh|h|hpp)$>")
  endif()
  add_custom_command(
    OUTPUT "${checked}"
    COMMAND "${generator}" uses --depfile "${checked}" "--host-sources=${list_file}" ${flags} ${inputs}
    DEPENDS "${generator}" "${list_file}" ${inputs} ${flags_file} ${sources}
    DEPFILE "${checked}"
    COMMENT "Checking the uses of device variables in ${target}"
    VERBATIM COMMAND_EXPAND_LISTS)
  if(sources)
    target_sources(${target} PRIVATE "${checked}")
  else()
    add_custom_target(${target}_klgen_uses_${call} DEPENDS "${checked}")
    add_dependencies(${target} ${target}_klgen_uses_${call})
  endif()
endfunction()

# The step is added at the end of the target's folder, or of this one if that has ended.
function(_klgen_check_uses target generator out flags flags_file)
  set(inputs)
  foreach(input IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH input NORMALIZE)
    list(APPEND inputs "${input}")
  endforeach()
  get_property(earlier TARGET ${target} PROPERTY KLGEN_STEMS)
  list(LENGTH earlier call)
  foreach(name generator out flags flags_file inputs)
    set_property(TARGET ${target} PROPERTY KLGEN_USES_${call}_${name} "${${name}}")
  endforeach()
  get_target_property(target_folder ${target} BINARY_DIR)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  while(folder AND NOT folder STREQUAL target_folder)
    get_directory_property(folder DIRECTORY "${folder}" PARENT_DIRECTORY)
    if(folder)
      get_directory_property(folder DIRECTORY "${folder}" BINARY_DIR)
    endif()
  endwhile()
  if(NOT folder)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY [==[${folder}]==] CALL _klgen_add_uses_step [[${target}]] ${call})")
endfunction()
