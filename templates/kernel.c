
KL_STUB_API kl_status kl_launch_${name}(kl_stream stream${more_parameters}) {
    const void *args[] = {${addresses}};
    return kl_stub_launch(&kl_stubs[${index}], NULL, stream, args);
}

KL_STUB_API kl_status kl_launch_${name}_with(const kl_policy *policy${more_parameters}) {
    const void *args[] = {${addresses}};
    return kl_stub_launch(&kl_stubs[${index}], policy, NULL, args);
}

KL_STUB_API kl_status kl_prepare_${name}(${parameters}) {
    const void *args[] = {${addresses}};
    return kl_stub_prepare(&kl_stubs[${index}], NULL, args);
}

KL_STUB_API kl_status kl_prepare_${name}_with(const kl_policy *policy${more_parameters}) {
    const void *args[] = {${addresses}};
    return kl_stub_prepare(&kl_stubs[${index}], policy, args);
}

KL_STUB_API kl_kernel *kl_handle_${name}(void) {
    return kl_stub_kernel(&kl_stubs[${index}]);
}
