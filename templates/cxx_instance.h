
template <${head}>
static inline typename ${choice}::${result}
${name}(${parameters}) {
    return ::${function}(${arguments});
}
