
${comment}
kl_status kl_launch_${name}(kl_stream stream${more_parameters});
kl_status kl_launch_${name}_with(const kl_policy *policy${more_parameters});
kl_status kl_prepare_${name}(${parameters});
kl_status kl_prepare_${name}_with(const kl_policy *policy${more_parameters});
kl_kernel *kl_handle_${name}(void);
