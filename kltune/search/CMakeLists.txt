add_library(kltune_search STATIC bayes.c history.c sampler.c search.c surrogate.c traits.c)
target_include_directories(kltune_search PUBLIC .. "${PROJECT_SOURCE_DIR}/cli")
target_link_libraries(kltune_search PUBLIC kl_core)
# So that its sums are vectorized. It sees only finite scores, never times.
set_source_files_properties(surrogate.c PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math")
