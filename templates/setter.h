
/* Sets ${symbol}${extent}. */
kl_status ${setter}(kl_stream stream, ${values}, size_t count);
kl_status ${setter}_with(const kl_policy *policy, ${values}, size_t count);
