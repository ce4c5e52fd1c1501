# All but main, for the fuzzers to link with too.
add_library(klgen_parts OBJECT
  agreement.c c_types.c check.c comment.c compile.c discover.c embed.c emit.c emit_embedded.c
  emit_tables.c entry.c example.c explain.c generate.c headers.c init.c items.c layout.c list.c
  node.c outline.c parse.c pragmas.c prune.c reach.c resolve.c signature.c
  template_args.c toolkit.c types.c unit.c user_types.c yaml_file.c)
klgen_embed_templates(klgen_parts program_templates "${PROJECT_SOURCE_DIR}/templates" *)
target_include_directories(klgen_parts INTERFACE .)
target_link_libraries(klgen_parts PUBLIC kl_cli kl_core klgen_clang klgen_yaml)

add_executable(klgen main.c)
add_executable(klgen::klgen ALIAS klgen)
target_link_libraries(klgen PRIVATE klgen_parts kl_cli kl_core)
