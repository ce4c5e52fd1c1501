#include "history.h"

static trial **slot_of(const history *h, const point *p) {
    uint64_t hash = 0;
    for (size_t a = 0; a < h->space->axis_count; a++)
        hash = hash * 0x100000001b3 + p->at[a];
    for (size_t i = chance_next(&hash);; i++) {
        trial **slot = &h->slots[i & (h->slot_count - 1)];
        if (!*slot || memcmp((*slot)->point.at, p->at, h->space->axis_count * sizeof *p->at) == 0)
            return slot;
    }
}

const trial *history_find(const history *h, const point *p) {
    return h->slots ? *slot_of(h, p) : NULL;
}

static void make_room(history *h) {
    if (2 * (h->pending.count + h->reported.count) < h->slot_count)
        return;
    h->slot_count = h->slot_count ? 4 * h->slot_count : 256;
    h->slots = NEW_IN(h->arena, trial *, h->slot_count);
    EACH (t, h->pending)
        *slot_of(h, &(*t)->point) = *t;
    EACH (t, h->reported)
        *slot_of(h, &(*t)->point) = *t;
}

trial *history_add(history *h, const point *p) {
    make_room(h);
    trial *t = NEW_IN(h->arena, trial, 1);
    t->point = *p;
    *slot_of(h, p) = t;
    PUSH_IN(h->arena, h->pending, t);
    return t;
}

static void take_out(trials *list, const trial *t) {
    size_t at = list->count - 1;
    while (list->items[at] != t)
        at--;
    memmove(&list->items[at], &list->items[at + 1], (list->count-- - at) * sizeof *list->items);
}

static void rank(history *h, trial *t) {
    size_t low = 0, count = h->ranked.count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (h->ranked.items[middle]->time <= t->time)
            low = middle + 1;
        else
            high = middle;
    }
    PUSH_IN(h->arena, h->ranked, t);
    memmove(&h->ranked.items[low + 1], &h->ranked.items[low], (count - low) * sizeof(trial *));
    h->ranked.items[low] = t;
}

void history_report(history *h, const point *p, double time) {
    trial *t = history_find(h, p) ? *slot_of(h, p) : history_add(h, p);
    take_out(t->number ? &h->ranked : &h->pending, t);
    if (!t->number) {
        PUSH_IN(h->arena, h->reported, t);
        t->number = h->reported.count;
    }
    t->time = time;
    rank(h, t);
}

bool history_is_open(const history *h, const point *p) {
    return !history_find(h, p) && (!h->space->is_mine || h->space->is_mine(p, h->space->user));
}

bool history_allows(const history *h, const point *p) {
    return h->space->is_valid(p, h->space->user) && history_is_open(h, p);
}
