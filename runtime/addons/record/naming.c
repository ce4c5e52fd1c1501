#include "addons/record/naming.h"

#include <inttypes.h>
#include <stdio.h>

#include "addons/common/spelling.h"
#include "base/file.h"
#include "compile/fingerprint.h"
#include "launch/choices.h"
#include "launch/select.h"

kl_status kli_name_launch(kli_arena *arena, const kli_call *call, kli_launch_name *name) {
    kli_scratch scratch;
    *name =
        (kli_launch_name){.baked = kli_call_baked(call), .policy = kli_policy_code(call->policy)};
    KLI_TRY(kli_call_key(call, &scratch, &name->key));
    KLI_NEED(name->key = kli_strdup(arena, name->key));
    KLI_NEED(name->stem = kli_file_stem(arena, name->key));
    kli_print_size(name->size, call->problem);
    /* Two entries may have one key, and two keys one stem. */
    kli_hash hash = {name->baked, name->policy};
    bool is_plain = kli_equal(name->key, call->kernel->model.spec.name);
    kli_hash_add_string(&hash, name->key);
    kli_hash_add_string(&hash, call->kernel->model.spec.name);
    if (name->baked || name->policy || !is_plain)
        snprintf(name->variant, sizeof name->variant, "%012" PRIx64, hash.low >> 16);
    return KL_OK;
}

json_t *kli_json_name(json_t *json, const kli_call *call, const kli_launch_name *name) {
    json = kli_json_set(json, "key", kli_json_text(name->key));
    json = kli_json_set(json, "variant", json_string(name->variant));
    json = kli_json_set(json, "source_hash", json_string(call->kernel->source_hash));
    json = kli_json_set(json, "fingerprint", json_string(call->kernel->fingerprint));
    json = kli_json_set(json, "match", json_string(kli_match_name(call->match)));
    if (call->kernel->use_original)
        json = kli_json_set(json, "intercepted", json_true());
    json = kli_json_set_hash(json, "baked", name->baked);
    return kli_json_set_hash(json, "policy_code", name->policy);
}

const char *kli_capture_path(kli_arena *arena, const char *folder, const kli_launch_name *name,
                             bool with_variant) {
    const char *variant = with_variant ? name->variant : "";
    const char *file =
        kli_format(arena, "%s_%s%s%s.json", name->stem, name->size, *variant ? "." : "", variant);
    return file ? kli_path_join(arena, folder, file) : NULL;
}

kli_occupant kli_look_at_capture(const char *path, const kli_call *call,
                                 const kli_launch_name *name) {
    if (!kli_is_file(path))
        return KLI_NO_CAPTURE;
    json_t *json = json_load_file(path, 0, NULL);
    const char *fingerprint = kli_string_at(json, "fingerprint");
    kli_occupant found = KLI_SAME_CAPTURE;
    const char *variant = kli_string_at(json, "variant");
    if (variant && !kli_equal(variant, name->variant))
        found = KLI_OTHER_VARIANT;
    else if (json_object_get(json, "kernel") &&
             (!fingerprint || !kli_equal(fingerprint, call->kernel->fingerprint)))
        found = KLI_OTHER_CODE;
    json_decref(json);
    return found;
}
