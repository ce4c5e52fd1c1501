# What klgen shares with libkl: all that needs no GPU.
add_library(kl_core OBJECT
  base/arena.c base/environment.c base/error.c base/file.c base/hash.c base/lock.c base/log.c
  base/settings.c base/table.c base/text.c base/unmatched.c
  model/config.c model/device.c model/expr_eval.c model/expr_parse.c model/image.c model/lexer.c
  model/limits.c model/model.c model/names.c model/program.c model/ranking.c model/sources.c model/spec_copy.c
  model/embedded.c model/value.c model/wisdom.c
  cuda/headers.c cuda/nvrtc.c cuda/ptx.c cuda/toolkit.c)
klgen_embed_templates(kl_core kli_shims "${PROJECT_SOURCE_DIR}/templates/shims" * */*)
target_include_directories(kl_core PUBLIC . include)
target_compile_definitions(kl_core
  PUBLIC _GNU_SOURCE KLI_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}"
  PRIVATE KLI_BUILD_TOOLKIT="${KLGEN_CUDA_ROOT}")
target_link_libraries(kl_core PUBLIC klgen_jansson Threads::Threads ${CMAKE_DL_LIBS} m
                              PRIVATE klgen_cuda klgen_xxhash)

# The rest, which kltune shares.
add_library(kl_launch OBJECT
  cuda/backend.c cuda/context.c cuda/driver.c cuda/event.c cuda/function.c cuda/memory.c
  launch/args.c launch/binary.c launch/builder.c launch/cache.c launch/cache_limit.c
  launch/compile.c launch/context.c launch/inspect.c launch/kernel.c launch/launch.c launch/loop.c
  launch/embedded.c launch/prepare.c
  launch/map.c launch/memory.c launch/policy.c launch/registry.c launch/resident.c launch/select.c
  launch/shape.c launch/spec_shape.c launch/symbols.c launch/thread.c)
target_sources(kl_launch PRIVATE model/capture.c
  launch/capture.c launch/capture_data.c launch/capture_memory.c launch/profile.c launch/watch.c)
target_link_libraries(kl_launch PUBLIC kl_core PRIVATE klgen_cuda)
include(host/Host.cmake)

set_target_properties(kl_core kl_launch PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

# The launch path crosses several small files.
set(lto)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT KLGEN_SANITIZE)
  target_compile_options(kl_core PRIVATE -flto -ffat-lto-objects)
  target_compile_options(kl_launch PRIVATE -flto -ffat-lto-objects)
  set(lto -flto -flto-partition=one)
  # Programs that link these objects take their ordinary code.
  target_link_options(kl_core INTERFACE "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-fno-lto>")
endif()

if(KLGEN_STATIC)
  include(Static.cmake)
else()
  add_library(kl SHARED)
  target_link_libraries(kl PRIVATE kl_launch kl_core)
  # Threads call back into the library as they end, so it must never be unloaded.
  target_link_options(kl PRIVATE ${lto} "SHELL:-Xlinker \"--version-script=${CMAKE_CURRENT_SOURCE_DIR}/kl.map\""
                      LINKER:-z,nodelete LINKER:-z,now LINKER:-Bsymbolic-functions)
  set_target_properties(kl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                        LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/kl.map")
endif()
add_library(klgen::kl ALIAS kl)
target_include_directories(kl INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
