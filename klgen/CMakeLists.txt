add_executable(klgen
  agreement.c c_types.c check.c comment.c compile.c discover.c embed.c emit.c emit_embedded.c
  emit_tables.c entry.c example.c explain.c generate.c headers.c init.c items.c layout.c list.c
  main.c node.c outline.c parse.c pragmas.c prune.c reach.c resolve.c signature.c
  template_args.c toolkit.c types.c unit.c user_types.c yaml_file.c)
add_executable(klgen::klgen ALIAS klgen)
klgen_embed_templates(klgen program_templates "${PROJECT_SOURCE_DIR}/templates" *)
target_link_libraries(klgen PRIVATE kl_cli kl_core klgen_clang klgen_yaml)
target_link_options(klgen PRIVATE -fno-lto)
