/* What NVRTC's options mean on the host. */
#include <stdlib.h>

#include "addons/host/compile.h"
#include "base/settings.h"

/* These steer optimisation or messages, or allow less precision than the host gives anyway. */
static const char ignored_flags[] =
    "use_fast_math lineinfo generate-line-info restrict extra-device-vectorization w "
    "disable-warnings default-device device-as-default-execution-space device-int128 ewp "
    "extensible-whole-program no-cache minimal pch err-no display-error-number no-err-no "
    "no-display-error-number no-source-include dlto dlink-time-opt dc device-c dw device-w "
    "expt-relaxed-constexpr extended-lambda expt-extended-lambda";
static const char ignored_with_value[] =
    "fmad ftz prec-div prec-sqrt maxrregcount dopt Xptxas ptxas-options diag-suppress diag-warn "
    "diag-error brief-diag brief-diagnostics modify-stack-limit split-compile Ofc Ofast-compile "
    "rdc relocatable-device-code builtin-move-forward builtin-initializer-list "
    "jump-table-density frandom-seed opt-info optimization-info Werror warning-as-error compiler";
static const char translated_with_value[] = "std arch gpu-architecture U undefine-macro";

static kl_status refuse(const char *option) {
    return KLI_FAIL(KL_ERROR_COMPILE, "the option '%s' is not supported on the host", option);
}

static kl_status translate(kli_arena *arena, const char *option, const char *name,
                           const char *value, kli_host_options *options) {
    if (kli_equal(name, "std")) {
        if (!kli_is_one_of(value, "c++03 c++11 c++14 c++17 c++20"))
            return refuse(option);
        options->standard = kli_equal(value, "c++20") ? "-std=c++20" : "-std=c++17";
    } else if (kli_is_one_of(name, "arch gpu-architecture")) {
        long number = strtol(value + strcspn(value, "0123456789"), NULL, 10);
        if (number < 10 || number > 999)
            return refuse(option);
        options->architecture = (int)number;
    } else if (kli_is_one_of(name, "U undefine-macro")) {
        if (!kli_is_identifier(value))
            return refuse(option);
        KLI_NEED(KLI_PUSH(arena, options->undefined, value));
    }
    return KL_OK;
}

kl_status kli_host_read_options(kli_arena *arena, const kli_strings *given,
                                kli_host_options *options) {
    *options = (kli_host_options){.build = (kl_host_build)kli_setting(KLI_HOST_BUILD).number,
                                  .architecture = KLI_HOST_CAPABILITY,
                                  .standard = "-std=c++17"};
    for (size_t i = 0; i < given->count; i++) {
        const char *option = given->items[i];
        const char *start = option + strspn(option, "-");
        size_t length = *start == 'U' ? 1 : strcspn(start, "= ");
        const char *name = kli_strndup(arena, start, length);
        const char *value = start + length + strspn(start + length, "= ");
        KLI_NEED(name);
        if (kli_is_one_of(name, "G device-debug")) {
            if (options->build == KL_HOST_BUILD_FAST)
                options->build = KL_HOST_BUILD_DEBUG;
        } else if (kli_is_one_of(name, ignored_with_value) ||
                   kli_is_one_of(name, translated_with_value)) {
            if (!*value && i + 1 < given->count)
                value = given->items[++i];
            KLI_TRY(translate(arena, option, name, value, options));
        } else if (!kli_is_one_of(name, ignored_flags)) {
            return refuse(option);
        }
    }
    return KL_OK;
}
