# All but main, for the fuzzers to link with too.
add_library(klgen_parts OBJECT
  clang/kernels.c clang/layout.c clang/parse.c clang/signature.c clang/template_args.c
  clang/types.c commands/check.c commands/explain.c commands/generate.c commands/init.c
  commands/list.c emit/c_types.c emit/comment.c emit/compile.c emit/embed.c emit/emit.c
  emit/emit_embedded.c emit/emit_tables.c emit/user_types.c resolve/resolve.c
  resolve/source_checks.c slice/headers.c slice/items.c slice/outline.c slice/prune.c
  slice/reach.c spec/entry.c spec/example.c spec/node.c spec/pragmas.c spec/unit.c
  spec/yaml_file.c toolkit.c)
klgen_embed_templates(klgen_parts program_templates "${PROJECT_SOURCE_DIR}/templates" *)
target_include_directories(klgen_parts PUBLIC ..)
target_link_libraries(klgen_parts PUBLIC kl_cli kl_core klgen_clang klgen_yaml)

add_executable(klgen main.c)
add_executable(klgen::klgen ALIAS klgen)
target_link_libraries(klgen PRIVATE klgen_parts kl_cli kl_core)
