# A spec goes one way through the folders, in the order below. A folder's include path holds links to
# itself and to those before it, so an #include that points the other way does not compile.
set(seen klgen/build_flags.h klgen/devices.h klgen/settings.h klgen/toolkit.h)

# All but main, for the fuzzers to link with too.
add_library(klgen_parts OBJECT build_flags.c devices.c toolkit.c)
klgen_embed_templates(klgen_parts program_templates "${PROJECT_SOURCE_DIR}/templates" *)
target_include_directories(klgen_parts INTERFACE ..)
target_link_libraries(klgen_parts PUBLIC kl_cli kl_core klgen_clang klgen_yaml)

function(_klgen_add_folder folder)
  list(APPEND seen klgen/${folder})
  set(seen ${seen} PARENT_SCOPE)
  _klgen_link_rooms(${folder} "${PROJECT_SOURCE_DIR}" ${seen})
  list(TRANSFORM ARGN PREPEND "${folder}/")
  target_sources(klgen_parts PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES INCLUDE_DIRECTORIES "${view}")
endfunction()

_klgen_add_folder(slice headers.c items.c outline.c prune.c reach.c redirect.c variables.c
                        wrapper.c)
_klgen_add_folder(spec build.c combinations.c constants.c entry.c example.c include.c node.c
                       pragmas.c unit.c yaml_file.c yaml_keys.c)
_klgen_add_folder(clang conditions.c constants.c cxx_names.c functors.c instance.c kernels.c
                        launched.c layout.c outside_uses.c parse.c parse_errors.c signature.c
                        survey.c symbols.c template_args.c types.c variables.c variants.c views.c)
_klgen_add_folder(resolve automatic.c code.c entries.c expressions.c numbers.c parameters.c resolve.c
                          sharing.c slips.c source_checks.c)
_klgen_add_folder(emit c_types.c comment.c compile.c compile_errors.c cxx_types.c embed.c emit.c
                       emit_cxx.c emit_embedded.c emit_intercept.c emit_tables.c trim.c
                       user_types.c wisdom.c wrapped.c)
_klgen_add_folder(commands check.c explain.c depfile.c generate.c init.c intercept.c launch_sites.c
                           launches.c list.c schema.c uses.c)

add_executable(klgen main.c)
add_executable(klgen::klgen ALIAS klgen)
target_link_libraries(klgen PRIVATE klgen_parts kl_cli kl_core)
