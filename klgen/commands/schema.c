/* The spec's JSON schema. A key has the form of its kind, unless the template defines its own. */
#include <jansson.h>

#include "klgen/commands/commands.h"
#include "klgen/spec/yaml_keys.h"
#include "template.h"

int schema_command(void) {
    static const char *const forms[] = {[KLI_KEY_SWITCH] = "switch",
                                        [KLI_KEY_TEXT] = "text",
                                        [KLI_KEY_EXPRESSION] = "expression",
                                        [KLI_KEY_SIZE] = "size",
                                        [KLI_KEY_TEXTS] = "texts",
                                        [KLI_KEY_EXPRESSIONS] = "expressions",
                                        [KLI_KEY_DEFINITIONS] = "definitions"};
    json_t *schema = must(json_loads(fill_template("spec.schema.json", NULL), 0, NULL));
    const json_t *definitions = json_object_get(schema, "definitions");
    json_t *keys = json_object_get(json_object_get(definitions, "kernel"), "properties");
    for (const yaml_key *key = yaml_keys; key->name; key++) {
        const char *form =
            json_object_get(definitions, key->name) ? key->name : forms[spec_key(key->name).kind];
        json_object_set_new(keys, key->name,
                            must(json_pack("{ss s[{ss+} {ss}]}", "description", key->about, "anyOf",
                                           "$ref", "#/definitions/", form, "type", "null")));
    }
    json_dumpf(schema, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(schema);
    return 0;
}
