/* For C++: checks a status in one line, as in kl_check(kl_launch_axpy(stream, n, a, x, y)). */
#ifndef KL_CHECK_HPP
#define KL_CHECK_HPP

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "kl/status.h"

/* what() is the message of kl_last_error. */
class kl_error : public std::runtime_error {
  public:
    kl_error(kl_status status, const char *message) : runtime_error(message), status_(status) {}

    kl_status status() const noexcept {
        return status_;
    }

  private:
    kl_status status_;
};

/* Throws a kl_error unless the status is KL_OK. Under -fno-exceptions it prints the message and
 * aborts, as an exception that nobody catches would. */
static inline void kl_check(kl_status status) {
    if (status == KL_OK)
        return;
#ifdef __cpp_exceptions
    throw kl_error(status, kl_last_error());
#else
    std::fprintf(stderr, "kl: %s\n", kl_last_error());
    std::abort();
#endif
}

#endif
