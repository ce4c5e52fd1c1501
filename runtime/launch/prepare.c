/* Compiling and loading ahead of a launch. */
#include <stdlib.h>

#include "launch/addons.h"
#include "launch/query.h"
#include "launch/select.h"

kl_status kl_kernel_prepare(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                            size_t count) {
    KLI_QUERY(q);
    return kli_query_select(&q, kernel, policy, (kli_typed_args){args, count}, true);
}

typedef struct batch {
    const kl_preparation *items;
    const kl_policy *policy;
    kli_context_ref ref; /* the caller's */

    pthread_mutex_t lock; /* of the earliest failure in the list: */
    size_t failed;
    kl_status status;
    char *message;
} batch;

static void prepare_item(size_t index, void *user) {
    batch *b = user;
    const kl_preparation *item = &b->items[index];
    KLI_QUERY(q);
    q.call.ref = b->ref;
    kl_status status = kli_query_select(&q, item->kernel, b->policy,
                                        (kli_typed_args){item->args, item->count}, true);
    if (status == KL_OK && !q.call.env.args && q.call.match != KL_MATCH_PINNED)
        status = kli_kernel_error(item->kernel, kli_select_all(&q.call));
    KLI_HOLD(&b->lock);
    if (status != KL_OK && index < b->failed) {
        free(b->message);
        b->message = strdup(kl_last_error());
        b->failed = index;
        b->status = status;
    }
}

kl_status kl_kernel_prepare_many(const kl_policy *policy, const kl_preparation *items,
                                 size_t count) {
    if (!count)
        return KL_OK;
    if (!items)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_kernel_prepare_many is given NULL");
    batch b = {
        .items = items, .policy = policy, .lock = PTHREAD_MUTEX_INITIALIZER, .failed = count};
    KLI_TRY(kli_find_context(policy, NULL, &b.ref));
    b.ref.backend->settle(&b.ref);
    const kli_addon *threads = KLI_ADDON(spread, NULL);
    for (size_t i = 0; !threads && i < count; i++)
        prepare_item(i, &b);
    if (threads)
        threads->spread(count, prepare_item, &b);
    if (b.status != KL_OK)
        kli_set_error("%s", b.message ? b.message : "out of host memory");
    free(b.message);
    return b.status;
}
