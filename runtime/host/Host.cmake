target_sources(kl_launch PRIVATE
  host/backend.c host/block.c host/compile.c host/compiler.c host/elf.c host/fiber.c host/headers.c
  host/memory.c host/module.c host/options.c host/pool.c host/rewrite.c)
klgen_embed_templates(kl_launch kli_host_headers "${PROJECT_SOURCE_DIR}/templates/host" * */*)
klgen_embed_templates(kl_launch kli_host_contract "${CMAKE_CURRENT_LIST_DIR}" kl_contract.h)

# These decide what a program compiles to, so a change to one must miss the disk cache.
set(hashes)
foreach(source host/compile.c host/elf.c host/headers.c host/options.c host/rewrite.c model/lexer.c)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(SHA1 "${CMAKE_CURRENT_SOURCE_DIR}/${source}" hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 hash ${hashes})
set_source_files_properties(host/compile.c PROPERTIES COMPILE_DEFINITIONS KLI_HOST_SOURCES_HASH="${hash}")

# ThreadSanitizer would count each fiber as a thread, and cannot hold thousands. It sees a worker's
# fibers as the one thread that they are if the code that switches among them is left out.
# That build also tests the switch that processors other than x86-64 use.
if(KLGEN_SANITIZE MATCHES thread)
  set_source_files_properties(host/block.c host/fiber.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
  target_compile_definitions(kl_launch PRIVATE KLI_PORTABLE_FIBERS)
endif()
