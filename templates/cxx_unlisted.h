
template <${head}, class... kl_none>
static inline kl_cxx::when<true>::${result}
${name}(${parameters}) {
    static_assert(kl_cxx::never<kl_none...>::value, ${message});
    return {};
}
