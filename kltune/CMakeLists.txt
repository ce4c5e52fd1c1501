add_subdirectory(search)

# All but main, for the tests to link with too.
add_library(kltune_parts OBJECT
  child.c environment.c folder.c json.c outcome.c program.c statistics.c
  capture/capture.c capture/data.c capture/launcher.c capture/layout.c capture/spec.c
  commands/export.c commands/import.c commands/report.c commands/run.c commands/simulate.c
  commands/tune.c commands/wisdom.c
  exchange/export.c exchange/python.c exchange/results.c exchange/stamp.c
  probe/condition.c probe/plan.c probe/prober.c probe/relations.c probe/run.c probe/samples.c
  probe/subject.c probe/suite.c probe/survey.c probe/values.c probe/variations.c
  replay/compare.c replay/memory.c replay/timing.c replay/tools.c replay/turn.c replay/verify.c
  report/combine.c report/csv.c report/page.c report/read.c report/summary.c
  search/recording.c
  store/journal.c store/update.c store/wisdom_file.c
  tuner/automatic.c tuner/batch.c tuner/claim.c tuner/finals.c tuner/fingerprint.c tuner/launcher.c
  tuner/measurements.c tuner/options.c
  tuner/pch.c tuner/pipeline.c tuner/points.c tuner/pool.c tuner/probing.c tuner/progress.c
  tuner/renewal.c tuner/shard.c tuner/share.c tuner/tuner.c tuner/variant_space.c
  tuner/variants.c tuner/vetting.c tuner/weighted.c tuner/wisdom.c tuner/worker.c
  wisdom/groups.c wisdom/list.c wisdom/merge.c wisdom/prune.c wisdom/specs.c)
klgen_embed_templates(kltune_parts program_templates "${PROJECT_SOURCE_DIR}/templates/kltune" *)
target_include_directories(kltune_parts PUBLIC .)
target_link_libraries(kltune_parts PUBLIC kl_cli kl_launch kl_core kltune_search klgen_zlib)

add_executable(kltune main.c)
add_executable(klgen::kltune ALIAS kltune)
target_link_libraries(kltune PRIVATE kltune_parts kl_cli kl_launch kl_core)
