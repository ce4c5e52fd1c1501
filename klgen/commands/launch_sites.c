#include "klgen/commands/launch_sites.h"

static bool is_in_a_macro(const outline *o, const word *name) {
    EACH (f, o->files)
        EACH (d, (*f)->directives)
            EACH (t, (*d)->tokens)
                if (t->word == name && kli_equal((*d)->name, "define"))
                    return true;
    return false;
}

/* With the namespaces that stand before it. */
static const char *written_name(const token *t, const token *first) {
    const char *name = t->word->text;
    for (; t - first >= 2 && token_is(t - 1, "::") && is_name(t - 2); t -= 2)
        name = FORMAT("%s::%s", t[-2].word->text, name);
    return name;
}

/* The full name of the kernel that is meant; NULL if several namespaces have one. */
static const char *kernel_meant(const parse *p, const char *written) {
    const char *meant = NULL;
    bool is_ambiguous = false;
    EACH (d, p->kernels) {
        if (!kli_equal(unqualified(d->name), unqualified(written)))
            continue;
        if (strchr(written, ':') && kli_equal(d->name, written))
            return written;
        is_ambiguous |= meant && !kli_equal(meant, d->name);
        meant = d->name;
    }
    return is_ambiguous ? NULL : meant;
}

static const token *past_template_arguments(const token *name, const token *last) {
    const token *t = name + 1;
    for (int angles = 0; t < last && (angles || token_is(t, "<")); t++)
        angles += token_is(t, "<") - token_is(t, ">");
    return t;
}

static bool is_only_described(const item *i, const token *name) {
    const token *call = call_around(i, name);
    return call && (kli_starts_with(call->word->text, "cudaFunc") ||
                    kli_starts_with(call->word->text, "cudaOccupancy"));
}

static launch_site site_at(const item *i, const token *open) {
    EACH (method, i->methods)
        if (open->begin >= item_begin(*method) && open->begin < item_end(*method))
            return (launch_site){*method, true, open};
    return (launch_site){i, i->owner != NULL, open};
}

/* False if the item uses the kernel in a way that cannot be followed. */
static bool add_sites(const parse *p, const declaration *d, const item *i, launch_sites *sites) {
    const token *all = i->file->tokens.items;
    bool is_kernel = (i->says & SAYS_GLOBAL) && i->kind == ITEM_FUNCTION;
    const token *first = &all[is_kernel ? i->close : i->first];
    for (const token *t = first; t < &all[i->last]; t++) {
        if (!token_is(t, unqualified(d->name)) || t->local || is_only_described(i, t))
            continue;
        const char *meant = kernel_meant(p, written_name(t, first));
        if (meant && !kli_equal(meant, d->name))
            continue;
        launch_site site = site_at(i, past_template_arguments(t, &all[i->last]));
        if (!meant || !token_is(site.open, "<<<") || site.function->kind != ITEM_FUNCTION)
            return false;
        PUSH(*sites, site);
    }
    return true;
}

launch_sites find_launch_sites(const parse *p, const declaration *d) {
    launch_sites sites = {0};
    bool sees_all = !is_in_a_macro(p->o, table_get(&p->o->words, unqualified(d->name)));
    EACH (i, p->o->items)
        if (sees_all && (*i)->is_surveyed && (*i)->kind != ITEM_NEVER)
            sees_all = add_sites(p, d, *i, &sites);
    return sees_all ? sites : (launch_sites){0};
}
