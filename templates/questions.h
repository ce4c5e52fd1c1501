/* Helpers of the questions that klgen asks about a spec's constants and functors. */

/* Eight characters of a string, as a number. */
constexpr unsigned long long kl_word(const char *text, int skipped, int left = 8) {
    return !*text || !left ? 0
           : skipped       ? kl_word(text + 1, skipped - 1)
                           : (unsigned char)*text | kl_word(text + 1, 0, left - 1) << 8;
}
constexpr unsigned long long kl_word(long double, int) {
    return 0;
}

/* A kernel is given kl_spy as its functor and kl_mark as its pack. Each call is then an error that
 * names kl_call<arguments before the pack, how the pack arrives, arguments after it>. */
struct kl_element {};
struct kl_mark {
    kl_element &operator[](long) const;
};
template <int before, int form, int after> struct kl_call;
char (&kl_form_of(const kl_mark &))[1];
char (&kl_form_of(const kl_element &))[2];
char (&kl_form_of(const kl_mark *))[3];
char (&kl_form_of(...))[4];
template <class T> T &kl_value();
template <int before, class... Rest> struct kl_find {
    typedef int type;
};
template <int before, int form, class... Rest> struct kl_found : kl_call<before, form, sizeof...(Rest)> {};
template <int before, class... Rest> struct kl_found<before, 4, Rest...> : kl_find<before + 1, Rest...> {};
template <int before, class First, class... Rest>
struct kl_find<before, First, Rest...> : kl_found<before, sizeof kl_form_of(kl_value<First>()), Rest...> {};
template <class F> struct kl_spy : F {
    using F::F;
    template <class... A> typename kl_find<0, A...>::type operator()(A &&...) const;
};
struct kl_any {};
