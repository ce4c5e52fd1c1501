
/* Sets and gets ${symbol}${extent}. */
kl_status ${setter}(kl_stream stream, ${values}, size_t count);
kl_status ${setter}_with(const kl_policy *policy, ${values}, size_t count);
kl_status ${getter}(kl_stream stream, ${results}, size_t count);
kl_status ${getter}_with(const kl_policy *policy, ${results}, size_t count);
