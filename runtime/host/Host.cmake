target_sources(kl_launch PRIVATE
  host/backend.c host/block.c host/compile.c host/compiler.c host/elf.c host/fiber.c host/headers.c
  host/memory.c host/module.c host/options.c host/pool.c host/rewrite.c)
klgen_embed_templates(kl_launch kli_host_headers "${PROJECT_SOURCE_DIR}/templates/host" * */*)
klgen_embed_templates(kl_launch kli_host_contract "${CMAKE_CURRENT_LIST_DIR}" kl_contract.h)

# ThreadSanitizer would count each fiber as a thread, and cannot hold thousands. It sees a worker's
# fibers as the one thread that they are if the code that switches among them is left out.
# That build also tests the switch that processors other than x86-64 use.
if(KLGEN_SANITIZE MATCHES thread)
  set_source_files_properties(host/block.c host/fiber.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
  target_compile_definitions(kl_launch PRIVATE KLI_PORTABLE_FIBERS)
endif()
