
template <${head}, class... kl_none>
static inline typename kl_cxx::when<${condition}>::${result}
${name}(${parameters}) {
    static_assert(kl_cxx::never<kl_none...>::value, ${message});
    return {};
}
