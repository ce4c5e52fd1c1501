
template <${head}>
struct ${choice} : kl_cxx::when<${condition}> {};
