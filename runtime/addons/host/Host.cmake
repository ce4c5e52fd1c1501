_klgen_add_room(addons/host SEES ${libraries} cuda/backend.h launch addons/common addons/instruments
                SOURCES backend.c block.c compile.c compiler.c elf.c faults.c fiber.c headers.c
                        memory.c module.c options.c pool.c rewrite.c waits.c)
klgen_embed_templates(kl_addons_host_room kli_host_headers "${PROJECT_SOURCE_DIR}/templates/host" * */*)
klgen_embed_templates(kl_addons_host_room kli_host_contract "${CMAKE_CURRENT_LIST_DIR}" kl_contract.h)

# These decide what a program compiles to, so a change to one must miss the disk cache.
set(hashes)
foreach(source addons/common/compilers.c addons/host/compile.c addons/host/elf.c addons/host/headers.c
               addons/host/options.c addons/host/rewrite.c base/lexer.c)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(SHA1 "${CMAKE_CURRENT_SOURCE_DIR}/${source}" hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 hash ${hashes})
set_source_files_properties(addons/host/compile.c PROPERTIES COMPILE_DEFINITIONS KLI_HOST_SOURCES_HASH="${hash}")

# ThreadSanitizer would count each fiber as a thread, and cannot hold thousands. It sees a worker's
# fibers as the one thread that they are if the code that switches among them is left out.
# That build also tests the switch that processors other than x86-64 use.
if(KLGEN_SANITIZE MATCHES thread)
  set_source_files_properties(addons/host/block.c addons/host/faults.c addons/host/fiber.c
                              addons/host/waits.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
  target_compile_definitions(kl_addons_host_room PRIVATE KLI_PORTABLE_FIBERS)
endif()
