
namespace kl_cxx {
using ::${function};
static inline kl_status ${function}(${parameters}) {
    return ::${function}(${arguments});
}
}
