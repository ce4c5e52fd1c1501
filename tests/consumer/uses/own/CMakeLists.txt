include_directories(.)
foreach(name edited edited_objects later in_expression linked generated generated_header own_flags from_parent
             called_above called_below)
  if(name MATCHES "objects")
    add_library(${name} OBJECT harmless.cu)
  else()
    add_library(${name} STATIC harmless.cu)
  endif()
  if(NOT name MATCHES "^called")
    klgen_add_kernels(${name} table.yaml)
  endif()
endforeach()
target_sources(later PRIVATE writes.cu)
target_sources(called_above PRIVATE writes.cu)
set_property(TARGET in_expression APPEND PROPERTY SOURCES $<$<BOOL:ON>:writes.cu>)

add_library(theirs INTERFACE)
target_sources(theirs INTERFACE writes.cu)
target_link_libraries(linked PRIVATE theirs)

add_custom_command(OUTPUT made/writes.cu
                   COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/writes.cu" made/writes.cu)
foreach(name generated called_below)
  set_property(TARGET ${name} APPEND PROPERTY SOURCES made/writes.cu)
endforeach()
add_subdirectory(below)

# CMake has no rule for this header.
add_custom_target(header COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/writes.cu" writes.inl)
set_source_files_properties(writes.inl PROPERTIES GENERATED ON)
file(CONFIGURE OUTPUT includes.cu CONTENT "#include \"writes.inl\"\n")
target_sources(generated_header PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/includes.cu" "${CMAKE_CURRENT_BINARY_DIR}/writes.inl")
add_dependencies(generated_header header)

file(CONFIGURE OUTPUT optional.cu CONTENT "#if UPLOADS && _OPENMP\n#include \"writes.cu\"\n#endif\n")
target_sources(own_flags PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/optional.cu")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/optional.cu" PROPERTIES COMPILE_DEFINITIONS UPLOADS)
target_compile_options(own_flags PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
