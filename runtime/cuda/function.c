#include "cuda/functions.h"

enum {
    MOST_LAUNCH_ATTRIBUTES = 4
};

kl_status kli_gpu_load(const kli_image *image, kli_module *module, kl_function *function) {
    CUmodule loaded;
    KLI_TRY(KLI_CU(ModuleLoadData, &loaded, image->bytes));
    kl_status status = KLI_CU(ModuleGetFunction, function, loaded, image->lowered_names.items[0]);
    if (status == KL_OK)
        *module = loaded;
    else
        kli_gpu_unload(loaded);
    return status;
}

void kli_gpu_unload(kli_module module) {
    kli_cu.ModuleUnload(module);
}

kl_status kli_gpu_find_symbol(kli_module module, const char *name, void **address, size_t *size) {
    CUdeviceptr found;
    KLI_TRY(KLI_CU(ModuleGetGlobal, &found, size, module, name));
    *address = (void *)found;
    return KL_OK;
}

kl_status kli_gpu_attributes(kl_function function, kl_attributes *attributes,
                             kli_clustering *clusters) {
    static const CUfunction_attribute names[] = {
        CU_FUNC_ATTRIBUTE_NUM_REGS,
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_BINARY_VERSION,
        CU_FUNC_ATTRIBUTE_PTX_VERSION,
        /* Only of a binary that can have clusters: */
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
    };
    int v[KLI_COUNT(names)] = {0};
    for (size_t i = 0; i < KLI_COUNT(names) && (i < 9 || v[7] >= KLI_FIRST_WITH_CLUSTERS); i++)
        KLI_TRY(KLI_CU(FuncGetAttribute, &v[i], names[i], function));
    *clusters = (kli_clustering){{v[9], v[10], v[11]}, v[12] != 0};
    *attributes = (kl_attributes){v[0],         v[1], (size_t)v[2], (size_t)v[3], (size_t)v[4],
                                  (size_t)v[5], v[6], v[7],         v[8]};
    return KL_OK;
}

kl_status kli_gpu_set_attribute(kl_function function, kl_attribute attribute, int value) {
    static const CUfunction_attribute names[] = {
        [KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY] = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        [KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT] = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        [KL_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE] =
            CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        [KL_ATTRIBUTE_CLUSTER_SCHEDULING] = CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    };
    if (attribute == KL_ATTRIBUTE_CACHE_CONFIG)
        return KLI_CU(FuncSetCacheConfig, function, (CUfunc_cache)value);
    if (attribute == KL_ATTRIBUTE_SHARED_MEM_CONFIG)
        return KLI_CU(FuncSetSharedMemConfig, function, (CUsharedconfig)value);
    return KLI_CU(FuncSetAttribute, function, names[attribute], value);
}

void kli_gpu_parameter_sizes(kl_function function, uint32_t *sizes, size_t capacity,
                             size_t *count) {
    *count = SIZE_MAX;
    if (!kli_cu.FuncGetParamInfo)
        return;
    /* The driver tells the count only by refusing the index after the last. */
    for (size_t i = 0, offset, size; i < capacity; i++) {
        CUresult result = kli_cu.FuncGetParamInfo(function, i, &offset, &size);
        if (result != CUDA_SUCCESS) {
            *count = result == CUDA_ERROR_INVALID_VALUE ? i : SIZE_MAX;
            return;
        }
        sizes[i] = (uint32_t)size;
    }
}

kl_status kli_gpu_active_blocks(kl_function function, int threads, size_t shared_memory,
                                unsigned flags, int *blocks) {
    return KLI_CU(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, blocks, function, threads,
                  shared_memory, flags);
}

static inline CUlaunchConfig plain_config(const kl_shape *shape, kl_stream stream) {
    return (CUlaunchConfig){
        .gridDimX = (unsigned)shape->grid.x,
        .gridDimY = (unsigned)shape->grid.y,
        .gridDimZ = (unsigned)shape->grid.z,
        .blockDimX = (unsigned)shape->block.x,
        .blockDimY = (unsigned)shape->block.y,
        .blockDimZ = (unsigned)shape->block.z,
        .sharedMemBytes = (unsigned)shape->shared_memory,
        .hStream = stream,
    };
}

static CUlaunchAttributeValue *add_attribute(CUlaunchConfig *config, CUlaunchAttributeID id) {
    config->attrs[config->numAttrs].id = id;
    return &config->attrs[config->numAttrs++].value;
}

static void add_cluster(CUlaunchConfig *config, kl_dim3 cluster) {
    CUlaunchAttributeValue *value = add_attribute(config, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
    value->clusterDim.x = (unsigned)cluster.x;
    value->clusterDim.y = (unsigned)cluster.y;
    value->clusterDim.z = (unsigned)cluster.z;
}

kl_status kli_gpu_active_clusters(kl_function function, const kl_shape *shape, kl_stream stream,
                                  int *clusters) {
    CUlaunchAttribute attribute;
    kl_shape one_cluster = *shape;
    one_cluster.grid = shape->cluster;
    CUlaunchConfig config = plain_config(&one_cluster, stream);
    config.attrs = &attribute;
    add_cluster(&config, shape->cluster);
    return KLI_CU(OccupancyMaxActiveClusters, clusters, function, &config);
}

kl_status kli_gpu_launch(const kli_context_ref *ref, kl_function function, const kl_shape *shape,
                         const kli_launch_extras *extras, kl_stream stream,
                         const void *const *args) {
    CUlaunchAttribute attributes[MOST_LAUNCH_ATTRIBUTES];
    CUlaunchConfig config = plain_config(shape, stream);
    if (extras) {
        config.attrs = attributes;
        if (shape->cluster.x)
            add_cluster(&config, shape->cluster);
        if (shape->cooperative)
            add_attribute(&config, CU_LAUNCH_ATTRIBUTE_COOPERATIVE)->cooperative = 1;
        if (extras->priority)
            add_attribute(&config, CU_LAUNCH_ATTRIBUTE_PRIORITY)->priority = extras->priority;
        if (extras->programmatic)
            add_attribute(&config, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
                ->programmaticStreamSerializationAllowed = 1;
    }
    if (KLI_LIKELY(!ref->must_enter))
        return KLI_CU(LaunchKernelEx, &config, function, (void **)args, NULL);
    CUcontext left;
    KLI_TRY(KLI_CU(CtxPushCurrent, ref->handle));
    kl_status status = KLI_CU(LaunchKernelEx, &config, function, (void **)args, NULL);
    kli_cu.CtxPopCurrent(&left);
    return status;
}
