${lists}
static const kl_spec kl_spec_of_${name} = {
    sizeof(kl_spec),
${fields}};
