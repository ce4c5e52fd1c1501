include(Rooms.cmake)

add_library(kl_settings INTERFACE)
target_compile_definitions(kl_settings INTERFACE _GNU_SOURCE
                           KLI_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
target_link_libraries(kl_settings INTERFACE klgen_jansson Threads::Threads ${CMAKE_DL_LIBS} m)

# The launch path crosses several small files.
set(lto)
set(lto_objects)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT KLGEN_SANITIZE)
  set(lto -flto -flto-partition=one)
  set(lto_objects -flto -ffat-lto-objects)
  # Programs that link these objects take their ordinary code.
  target_link_options(kl_settings INTERFACE "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-fno-lto>")
endif()

# What needs no GPU, and both programs use as a library.
set(rooms)
_klgen_add_room(base SOURCES arena.c environment.c error.c file.c hash.c lexer.c lock.c log.c
                             settings.c text.c unmatched.c)
_klgen_add_room(spec SEES base
                SOURCES attributes.c config.c copy.c device.c expr_eval.c expr_parse.c keys.c limits.c
                        model.c names.c tunables.c value.c)
_klgen_add_room(wisdom SEES base spec SOURCES lines.c ranking.c records.c)
_klgen_add_room(compile SEES base spec
                SOURCES cache.c cache_limit.c code.c exiting.c fingerprint.c headers.c image.c nvrtc.c program.c ptx.c
                        sources.c toolkit.c)
target_link_libraries(kl_base_room PRIVATE klgen_xxhash)
target_link_libraries(kl_compile_room PRIVATE klgen_cuda)
target_compile_definitions(kl_compile_room PRIVATE KLI_BUILD_TOOLKIT="${KLGEN_CUDA_ROOT}")
klgen_embed_templates(kl_compile_room kli_shims "${PROJECT_SOURCE_DIR}/templates/shims" * */* */*/* */*/*/*)
set(libraries base spec wisdom compile)
set(core_rooms ${rooms})

# What the programs and the add-ons share, and the core has no use for.
if(KLGEN_ADDONS OR NOT KLGEN_RUNTIME_ONLY)
  _klgen_add_room(addons/common SEES ${libraries} SOURCES compilers.c side_by_side.c spelling.c temporary.c
                                                          threads.c tuning_keys.c)
  target_compile_definitions(kl_addons_common_room PRIVATE KLI_VERSION="${PROJECT_VERSION}")
  _klgen_add_room(addons/nvcc SEES ${libraries} cuda/backend.h addons/common SOURCES nvcc.c)
  target_compile_definitions(kl_addons_nvcc_room PRIVATE KLI_BUILD_TOOLKIT="${KLGEN_CUDA_ROOT}")
  _klgen_add_room(addons/auto/code SEES ${libraries} addons/common addons/nvcc
                  SOURCES fields.c program.c ptx.c rules.c tunables.c variant.c)
endif()
_klgen_offer(kl_core ${libraries} addons/common addons/nvcc addons/auto/code)

# The rest, which kltune links too.
set(rooms)
_klgen_add_room(cuda SEES base spec compile
                SOURCES backend.c context.c driver.c function.c memory.c)
target_link_libraries(kl_cuda_room PRIVATE klgen_cuda)
_klgen_add_room(launch SEES ${libraries} cuda/backend.h
                SOURCES addons.c binary.c call_shape.c choices.c compile.c context.c create.c
                        embedded.c inspect.c launch.c memory.c prepare.c query.c select.c shape.c
                        state.c stubs.c symbols.c thread.c)
target_compile_definitions(kl_launch_room PRIVATE KLI_ADDONS=$<BOOL:${KLGEN_ADDONS}>)
target_include_directories(kl_launch_room PRIVATE addons/loops/include)
if(KLGEN_ADDONS)
  include(addons/Addons.cmake)
endif()
set(library_rooms ${core_rooms} ${rooms})

# kltune reads captures and times launches, whether or not this libkl does.
if(KLGEN_ADDONS OR NOT KLGEN_RUNTIME_ONLY)
  _klgen_add_room(addons/record/format SEES ${libraries} SOURCES checksum.c format.c)
  target_link_libraries(kl_addons_record_format_room PRIVATE klgen_xxhash)
  _klgen_add_room(addons/instruments SEES base spec compile cuda addons/common SOURCES gpu.c)
  target_link_libraries(kl_addons_instruments_room PRIVATE klgen_cuda)
endif()
if(NOT KLGEN_RUNTIME_ONLY)
  _klgen_add_room(addons/tuning SEES ${libraries} cuda/backend.h launch SOURCES tuning.c)
endif()
_klgen_offer(kl_launch addons/tuning cuda/backend.h addons/instruments addons/record/format)
if(KLGEN_ADDONS)
  list(APPEND library_rooms kl_addons_common_room kl_addons_instruments_room
                            kl_addons_nvcc_room kl_addons_record_format_room
                            kl_addons_auto_code_room)
endif()

if(KLGEN_STATIC)
  include(Static.cmake)
else()
  add_library(kl SHARED)
  target_link_libraries(kl PRIVATE ${library_rooms})
  # Threads call back into the library as they end, so it must never be unloaded.
  target_link_options(kl PRIVATE ${lto} "SHELL:-Xlinker \"--version-script=${CMAKE_CURRENT_SOURCE_DIR}/kl.map\""
                      LINKER:-z,nodelete LINKER:-z,now LINKER:-Bsymbolic-functions)
  set_target_properties(kl PROPERTIES SOVERSION 1
                        LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/kl.map")
  if(KLGEN_ADDONS)
    add_executable(kl-nvrtc addons/background/kl_nvrtc.c)
    target_link_libraries(kl-nvrtc PRIVATE kl_core)
    set_target_properties(kl-nvrtc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:kl>/klgen")
    add_dependencies(kl kl-nvrtc)
  endif()
endif()
add_library(klgen::kl ALIAS kl)
target_include_directories(kl INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                           "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/addons/loops/include>")

# What an intercepted program links beside libkl.
if(KLGEN_ADDONS)
  include(GNUInstallDirs)
  set(intercept "${CMAKE_CURRENT_SOURCE_DIR}/addons/intercept")
  add_library(kl_intercept STATIC addons/intercept/linked/calls.c addons/intercept/linked/graphs.c)
  add_library(klgen::intercept ALIAS kl_intercept)
  set_target_properties(kl_intercept PROPERTIES EXPORT_NAME intercept C_VISIBILITY_PRESET hidden
                        POSITION_INDEPENDENT_CODE ON)
  target_include_directories(kl_intercept PUBLIC "$<BUILD_INTERFACE:${intercept}/include>")
  target_link_libraries(kl_intercept PUBLIC kl)
  file(STRINGS "${intercept}/linked/wrapped" wraps)
  list(JOIN wraps "," KLGEN_WRAPS)
  target_link_options(kl_intercept INTERFACE "LINKER:${KLGEN_WRAPS}")
  set(KLGEN_WRAPS "${KLGEN_WRAPS}" PARENT_SCOPE)
endif()
