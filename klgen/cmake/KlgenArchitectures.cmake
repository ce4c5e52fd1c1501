# The architectures that klgen_add_kernels embeds for unasked.

option(KLGEN_EMBED "Embed each kernel's default for its target's CUDA_ARCHITECTURES" ON)

function(_klgen_machine_architectures result)
  get_property(is_known GLOBAL PROPERTY KLGEN_MACHINE_ARCHITECTURES SET)
  if(NOT is_known)
    set(answer "")
    if(NOT CMAKE_CROSSCOMPILING)
      execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                      OUTPUT_VARIABLE answer ERROR_QUIET TIMEOUT 20)
    endif()
    string(REGEX MATCHALL "[^\r\n]+" lines "${answer}")
    list(FILTER lines INCLUDE REGEX "^[0-9]+\\.[0-9]$")
    string(REPLACE "." "" lines "${lines}")
    set_property(GLOBAL PROPERTY KLGEN_MACHINE_ARCHITECTURES "${lines}")
  endif()
  get_property(found GLOBAL PROPERTY KLGEN_MACHINE_ARCHITECTURES)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Runs at the end of the whole project, since any folder may set the target's property.
function(_klgen_settle_architectures target)
  get_property(named TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  get_target_property(folder ${target} SOURCE_DIR)
  string(TOUPPER "${named}" word)
  string(REPLACE "-" "_" word "${word}")
  # CMake's own lists are only as new as CMake. klgen passes over what NVRTC does not know.
  if(word STREQUAL "ALL")
    set(named 50 52 53 60 61 62 70 72 75 80 86 87 88 89 90 100 103 110 120 121)
  elseif(word STREQUAL "ALL_MAJOR")
    set(named 50 60 70 75 80 90 100 110 120)
  elseif(word STREQUAL "NATIVE")
    get_directory_property(named DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_ARCHITECTURES_NATIVE)
  endif()
  # Where nobody names one, CMake stores nvcc's default, which is the oldest GPU and no choice.
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  set(is_default OFF)
  if(help STREQUAL "CUDA architectures" AND named STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}" AND named MATCHES "^(52|75)$")
    set(is_default ON)
  endif()
  list(TRANSFORM named REPLACE "^([0-9]+)[af]?(-real|-virtual)?$" "\\1")
  list(FILTER named INCLUDE REGEX "^[0-9][0-9][0-9]?$")
  if(is_default OR NOT named)
    _klgen_machine_architectures(machine)
    list(APPEND named ${machine})
  endif()
  list(REMOVE_DUPLICATES named)
  list(TRANSFORM named PREPEND "--build-arch=")
  set_property(TARGET ${target} PROPERTY KLGEN_ARCHITECTURE_FLAGS "${named}")
endfunction()

# Sets `result` to an expression that gives klgen's flags.
function(_klgen_build_architectures result target)
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==] CALL _klgen_settle_architectures [[${target}]])")
  set(${result} "$<TARGET_PROPERTY:${target},KLGEN_ARCHITECTURE_FLAGS>" PARENT_SCOPE)
endfunction()
