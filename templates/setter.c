
KL_STUB_API kl_status ${setter}(kl_stream stream, ${values}, size_t count) {
    return kl_stub_set_symbol(&kl_stubs[${index}], NULL, stream, ${symbol_index}, values, count, sizeof *values);
}

KL_STUB_API kl_status ${setter}_with(const kl_policy *policy, ${values}, size_t count) {
    return kl_stub_set_symbol(&kl_stubs[${index}], policy, NULL, ${symbol_index}, values, count, sizeof *values);
}

KL_STUB_API kl_status ${getter}(kl_stream stream, ${results}, size_t count) {
    return kl_stub_get_symbol(&kl_stubs[${index}], NULL, stream, ${symbol_index}, values, count, sizeof *values);
}

KL_STUB_API kl_status ${getter}_with(const kl_policy *policy, ${results}, size_t count) {
    return kl_stub_get_symbol(&kl_stubs[${index}], policy, NULL, ${symbol_index}, values, count, sizeof *values);
}
