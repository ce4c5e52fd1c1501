
/* Knows the caller's ${spelling}. */
struct ${name} {
    template <class T> static constexpr bool is() {
        return ${test};
    }
    template <class T> static void assert_layout() {
${assertions}    }
};
