
static const kl_stub_embedded kl_embedded_of_${name} = {
    sizeof(kl_stub_embedded),
    /* cuda_version */ ${cuda_version},
    /* configs */ ${configs},
    /* records */ ${records},
    /* binaries */ ${binaries},
};
