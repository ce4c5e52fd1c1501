
/* Knows the caller's ${spelling}. */
struct ${name} {
    template <class kl_T> static constexpr bool is() {
        return ${test};
    }
    template <class kl_T> static void assert_layout() {
${assertions}    }
};
