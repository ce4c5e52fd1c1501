
static const kl_stub_embedded kl_embedded_of_${name} = {
    /* configs */ ${configs},
    /* records */ ${records},
    /* binaries */ ${binaries},
};
