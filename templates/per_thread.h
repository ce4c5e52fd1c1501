#define ${function}(stream${dots}) ${function}(kl_per_thread_stream(stream)${rest})
#define ${function}_with(policy${dots}) ${function}_with(kl_per_thread_policy(policy)${rest})
