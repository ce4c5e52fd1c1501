# Linked with the runtime's objects, so that what they call can be replaced.
add_library(fault_kernels OBJECT)
klgen_add_kernels(fault_kernels faults/faulty.yaml WISDOM faults ARCHITECTURES 80)
set_target_properties(fault_kernels PROPERTIES INTERFACE_LINK_LIBRARIES "")
add_criterion_test(fault_tests SOURCES faults/failures.c faults/forks.c faults/inject.c faults/kills.c
                   LIBRARIES fault_kernels kltune_parts kl_cli kl_launch kl_core fake_cuda)
target_include_directories(fault_tests PRIVATE ../runtime/addons/loops/include)
foreach(name malloc calloc realloc aligned_alloc posix_memalign strdup vasprintf write dlsym)
  target_link_options(fault_tests PRIVATE LINKER:--wrap=${name})
endforeach()
