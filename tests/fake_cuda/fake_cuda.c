#include "fake_cuda.h"

#include <elf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OBJECTS = 64,
    MOST_SYMBOLS = 8,
    SHARED_PER_BLOCK = 227 * 1024
};

struct CUmod_st {
    CUmodule next, previous;
    CUcontext context;
    unsigned long long context_id;
    struct CUfunc_st function;
    struct {
        char name[64];
        size_t size;
        void *bytes;
    } symbols[MOST_SYMBOLS];
};

fake_driver fake;

static struct CUctx_st contexts[MOST_OBJECTS] = {{.device = 0}, {.device = 1}};
static struct CUstream_st streams[MOST_OBJECTS];
static atomic_int context_count = FAKE_DEVICES, stream_count;
static atomic_ullong last_id, last_capture;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUmodule modules;
static CUstream capturing;

#define PER_THREAD static _Thread_local __attribute__((tls_model("initial-exec")))
PER_THREAD CUcontext stack[8];
PER_THREAD int depth;
PER_THREAD CUstreamCaptureMode capture_mode;
PER_THREAD fake_launch last_launch;

const fake_launch *fake_last_launch(void) {
    return &last_launch;
}

CUcontext fake_new_context(int device) {
    CUcontext context = &contexts[context_count++];
    *context = (struct CUctx_st){.id = ++last_id, .device = device};
    return context;
}

static CUresult DevicePrimaryCtxRetain(CUcontext *context, CUdevice device);

CUcontext fake_new_green_context(int multiprocessors) {
    CUcontext context;
    DevicePrimaryCtxRetain(&context, 0);
    context = fake_new_context(0);
    context->multiprocessors = multiprocessors;
    return context;
}

/* The context that holds its modules. */
static CUcontext home_of(CUcontext context) {
    return context && context->multiprocessors ? &contexts[0] : context;
}

static int multiprocessors_of(CUcontext context) {
    return context->multiprocessors ? context->multiprocessors : FAKE_MULTIPROCESSORS;
}

/* A green context may be current on one thread only. */
static void make_current(int new_depth, CUcontext context) {
    CUcontext old = stack[depth];
    if (old && old->multiprocessors)
        old->threads--;
    if (context && context->multiprocessors && context->threads++)
        abort();
    stack[depth = new_depth] = context;
}

CUcontext fake_current_context(void) {
    return stack[depth];
}

void fake_make_current(CUcontext context) {
    make_current(depth, context);
}

void fake_reset_device(int device) {
    contexts[device].id = 0;
}

CUstream fake_new_stream(CUcontext context) {
    CUstream stream = &streams[stream_count++];
    stream->context = context;
    return stream;
}

void fake_begin_capture(CUstream stream) {
    stream->is_capturing = true;
    stream->capture_id = ++last_capture;
    capturing = stream;
}

static bool is_default(CUstream stream) {
    return !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

/* For the calls that would wait for the device. */
static CUresult check_capture(void) {
    if (!capturing || !capturing->is_capturing || capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return CUDA_SUCCESS;
    capturing->capture_broken = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

struct CUevent_st {
    bool is_pending;
};

/* Defines a call that succeeds unless its body returns. */
#define SIMPLE(name, parameters, ...)                                                              \
    static CUresult name parameters {                                                              \
        __VA_ARGS__;                                                                               \
        return CUDA_SUCCESS;                                                                       \
    }

SIMPLE(DriverGetVersion, (int *version), *version = fake.version ? fake.version : 13000)
SIMPLE(GetErrorName, (CUresult result, const char **name),
       *name = result == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR")
SIMPLE(GetErrorString, (CUresult result, const char **text),
       *text = result ? "the fake driver refuses" : "")
SIMPLE(DeviceGetCount, (int *count), *count = FAKE_DEVICES)
SIMPLE(DeviceGetName, (char *name, int size, CUdevice device),
       snprintf(name, (size_t)size, device ? "Other GPU" : "Fake GPU"))
/* FAKE_MACHINE gives a test GPUs that no other test has. */
SIMPLE(DeviceGetUuid, (CUuuid * uuid, CUdevice device), const char *name = getenv("FAKE_MACHINE");
       *uuid = (CUuuid){{(char)(1 + device)}};
       snprintf(uuid->bytes + 1, sizeof uuid->bytes - 1, "%s", name ? name : ""))
SIMPLE(CtxGetCurrent, (CUcontext * context),
       if (fake.has_shut_down) return CUDA_ERROR_DEINITIALIZED;
       *context = stack[depth])
SIMPLE(CtxSetCurrent, (CUcontext context), make_current(depth, context))
SIMPLE(CtxPushCurrent, (CUcontext context), make_current(depth + 1, context))
SIMPLE(CtxPopCurrent, (CUcontext * context), *context = stack[depth],
       make_current(depth - 1, stack[depth - 1]))
SIMPLE(CtxGetDevice, (CUdevice * device), *device = stack[depth]->device)
SIMPLE(CtxFromGreenCtx, (CUcontext * context, CUcontext green), *context = green)
SIMPLE(CtxGetDevResource, (CUcontext context, unsigned *resource),
       resource[96 / sizeof *resource] = (unsigned)multiprocessors_of(context))
SIMPLE(StreamIsCapturing, (CUstream stream, CUstreamCaptureStatus *status),
       *status = !is_default(stream) && stream->is_capturing)
SIMPLE(StreamCreate, (CUstream * stream, unsigned flags), (void)flags,
       *stream = calloc(1, sizeof **stream))
SIMPLE(StreamDestroy, (CUstream stream), free(stream))
SIMPLE(MemHostAlloc, (void **pointer, size_t size), *pointer = malloc(size))
SIMPLE(MemFreeHost, (void *pointer), free(pointer))
SIMPLE(EventCreate, (CUevent * event), *event = calloc(1, sizeof **event))
SIMPLE(EventDestroy, (CUevent event), free(event))
SIMPLE(EventRecord, (CUevent event), (void)event)
SIMPLE(StreamBeginCapture, (CUstream stream), stream->capture_id = ++last_capture)
SIMPLE(StreamEndCapture, (CUstream stream, CUgraph *graph), (void)stream, *graph = NULL)
SIMPLE(GraphDestroy, (CUgraph graph), (void)graph)
SIMPLE(EventSynchronize, (CUevent event), (void)event)
SIMPLE(EventElapsedTime, (float *milliseconds), *milliseconds = FAKE_MILLISECONDS)
SIMPLE(MemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream), (void)stream,
       memcpy((void *)to, (void *)from, size))
SIMPLE(FuncGetAttribute, (int *value, CUfunction_attribute name, CUfunction function),
       *value = function->attributes[name])
SIMPLE(FuncSetAttribute, (CUfunction function, CUfunction_attribute name, int value),
       function->attributes[name] = value)
SIMPLE(FuncSetCacheConfig, (CUfunction function, CUfunc_cache config),
       function->cache_config = (int)config)
SIMPLE(FuncSetSharedMemConfig, (CUfunction function, CUsharedconfig config),
       function->shared_config = (int)config)

static struct allocation {
    CUdeviceptr start;
    size_t size;
} allocations[MOST_OBJECTS];

/* A free entry for 0; NULL if there is none. */
static struct allocation *allocation_at(CUdeviceptr address) {
    for (struct allocation *entry = allocations; entry < allocations + MOST_OBJECTS; entry++)
        if (address == entry->start || address - entry->start < entry->size)
            return entry;
    return NULL;
}

static CUresult MemAlloc(CUdeviceptr *address, size_t size) {
    pthread_mutex_lock(&lock);
    struct allocation *entry = allocation_at(0);
    if ((*address = entry ? (CUdeviceptr)malloc(size) : 0))
        *entry = (struct allocation){*address, size};
    pthread_mutex_unlock(&lock);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult MemFree(CUdeviceptr address) {
    pthread_mutex_lock(&lock);
    *allocation_at(address) = (struct allocation){0};
    pthread_mutex_unlock(&lock);
    free((void *)address);
    return CUDA_SUCCESS;
}

static CUresult MemGetAddressRange(CUdeviceptr *start, size_t *size, CUdeviceptr address) {
    const struct allocation *entry = address ? allocation_at(address) : NULL;
    if (!entry)
        return CUDA_ERROR_NOT_FOUND;
    *start = entry->start;
    *size = entry->size;
    return CUDA_SUCCESS;
}

static CUcontext context_of(CUstream stream) {
    return is_default(stream) ? stack[depth] : stream->context;
}

static CUresult StreamGetCtx(CUstream stream, CUcontext *context) {
    if (stream->context->multiprocessors && fake.version && fake.version < 13000)
        return CUDA_ERROR_NOT_SUPPORTED;
    *context = stream->context;
    return CUDA_SUCCESS;
}

static CUresult StreamGetCtx_v2(CUstream stream, CUcontext *context, CUcontext *green) {
    *context = home_of(context_of(stream));
    *green = *context == context_of(stream) ? NULL : context_of(stream);
    return *context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

static CUresult StreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status,
                                     cuuint64_t *id) {
    *id = is_default(stream) ? 0 : stream->capture_id;
    return StreamIsCapturing(stream, status);
}

static CUresult CtxRecordEvent(CUcontext context, CUevent event) {
    (void)context;
    event->is_pending = fake.has_busy_stream;
    if (!capturing || !capturing->is_capturing)
        return CUDA_SUCCESS;
    capturing->capture_broken = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

static CUresult EventQuery(CUevent event) {
    return event->is_pending ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

static CUresult Init(unsigned flags) {
    return fake.has_no_device || flags ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

static CUresult DeviceGetAttribute(int *value, CUdevice_attribute name, CUdevice device) {
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 48 * 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = SHARED_PER_BLOCK,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = FAKE_MULTIPROCESSORS,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
    };
    *value = name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 - device : values[name];
    if (name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR && !device && fake.major_version)
        *value = fake.major_version;
    if (name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = fake.minor_version;
    return CUDA_SUCCESS;
}

static CUresult DevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    pthread_mutex_lock(&lock);
    *context = &contexts[device];
    if (!(*context)->id)
        (*context)->id = ++last_id;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

static CUresult CtxGetId(CUcontext context, unsigned long long *id) {
    return (*id = context->id) ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static CUresult StreamSynchronize(CUstream stream) {
    if (!is_default(stream) && stream->is_capturing)
        stream->capture_broken = true;
    return check_capture();
}

static CUresult ThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    CUstreamCaptureMode previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

static void read_symbols(CUmodule module, const char *image) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    size_t count = 0;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        const Elf64_Sym *symbols = (const Elf64_Sym *)(image + section->sh_offset);
        for (size_t i = 0; section->sh_type == SHT_SYMTAB && i < section->sh_size / sizeof *symbols;
             i++) {
            const char *name = image + sections[section->sh_link].sh_offset + symbols[i].st_name;
            if (ELF64_ST_TYPE(symbols[i].st_info) != STT_OBJECT || name[0] == '.' ||
                count == MOST_SYMBOLS)
                continue;
            snprintf(module->symbols[count].name, sizeof module->symbols[count].name, "%s", name);
            module->symbols[count].size = symbols[i].st_size;
            module->symbols[count++].bytes = calloc(1, symbols[i].st_size + 1);
        }
    }
}

static CUresult ModuleLoadData(CUmodule *out, const void *image) {
    if (memcmp(image, ELFMAG, SELFMAG) != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    if (fake.refused_loads && fake.refused_loads--)
        return CUDA_ERROR_INVALID_IMAGE;
    CUmodule module = *out = calloc(1, sizeof *module);
    if (!module)
        return CUDA_ERROR_OUT_OF_MEMORY;
    module->context = home_of(stack[depth]);
    module->context_id = module->context->id;
    read_symbols(module, image);
    const Elf64_Ehdr *header = image;
    module->function.architecture =
        (int)(header->e_flags >> (header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
    pthread_mutex_lock(&lock);
    if ((module->next = modules))
        modules->previous = module;
    modules = module;
    pthread_mutex_unlock(&lock);
    fake.loads++;
    return CUDA_SUCCESS;
}

static CUresult ModuleUnload(CUmodule module) {
    if (!module->context || module->context != home_of(stack[depth]) ||
        module->context_id != module->context->id)
        abort();
    if (check_capture() != CUDA_SUCCESS)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    pthread_mutex_lock(&lock);
    *(module->previous ? &module->previous->next : &modules) = module->next;
    if (module->next)
        module->next->previous = module->previous;
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < MOST_SYMBOLS; i++)
        free(module->symbols[i].bytes);
    free(module);
    fake.unloads++;
    return CUDA_SUCCESS;
}

static CUresult ModuleGetFunction(CUfunction *out, CUmodule module, const char *name) {
    CUfunction function = *out = &module->function;
    snprintf(function->name, sizeof function->name, "%s", name);
    function->module = module;
    function->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] =
        fake.max_threads ? fake.max_threads : 1024;
    function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = 48 * 1024;
    function->attributes[CU_FUNC_ATTRIBUTE_NUM_REGS] = 17;
    function->attributes[CU_FUNC_ATTRIBUTE_BINARY_VERSION] = 90 - 10 * module->context->device;
    return CUDA_SUCCESS;
}

static CUresult ModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module,
                                const char *name) {
    for (size_t i = 0; i < MOST_SYMBOLS; i++) {
        if (strcmp(module->symbols[i].name, name) == 0) {
            *address = (CUdeviceptr)module->symbols[i].bytes;
            *size = module->symbols[i].size;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

const void *fake_symbol(CUfunction function, const char *name) {
    CUdeviceptr address = 0;
    size_t size;
    ModuleGetGlobal(&address, &size, function->module, name);
    return (const void *)address;
}

static CUresult OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
    (void)flags;
    fake.occupancy_queries++;
    int by_shared = (SHARED_PER_BLOCK + 1024) / ((int)shared + 1024);
    *blocks = 2048 / threads < by_shared ? 2048 / threads : by_shared;
    if ((int)shared > function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES])
        *blocks = 0;
    return CUDA_SUCCESS;
}

static CUresult OccupancyMaxActiveClusters(int *clusters, CUfunction function,
                                           const CUlaunchConfig *config) {
    OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(clusters, function, (int)config->blockDimX,
                                                       config->sharedMemBytes, 0);
    *clusters = *clusters * multiprocessors_of(context_of(config->hStream)) /
                (int)config->attrs[0].value.clusterDim.x;
    return CUDA_SUCCESS;
}

static CUresult LaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **args,
                               void **extra) {
    if (fake.does_nothing)
        return CUDA_SUCCESS;
    CUcontext context = context_of(config->hStream);
    if (!context || function->module->context_id != home_of(context)->id)
        return CUDA_ERROR_INVALID_HANDLE;
    if (extra || !config->gridDimX ||
        (int)config->sharedMemBytes >
            function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES])
        return CUDA_ERROR_INVALID_VALUE;
    last_launch = (fake_launch){.function = function, .context = context, .config = *config};
    memcpy(&last_launch.first_argument, args[0], sizeof last_launch.first_argument);
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            last_launch.cluster_x = (int)attribute->value.clusterDim.x;
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            last_launch.cooperative = attribute->value.cooperative;
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
            last_launch.priority = attribute->value.priority;
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            last_launch.programmatic = attribute->value.programmaticStreamSerializationAllowed;
    }
    fake.launches++;
    return CUDA_SUCCESS;
}

static CUresult LaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                             CUstream stream, void **args, void **extra) {
    CUlaunchConfig config = {x, y, z, block_x, block_y, block_z, shared, stream, NULL, 0};
    return LaunchKernelEx(&config, function, args, extra);
}

CUresult cuGetProcAddress_v2(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *symbolStatus) {
    (void)flags;
    if (symbolStatus)
        *symbolStatus = CU_GET_PROC_ADDRESS_SUCCESS;
#define ENTRY(name) {"cu" #name, (void (*)(void))(name)}
    static const struct {
        const char *name;
        void (*function)(void);
    } entries[] = {
        ENTRY(Init),
        ENTRY(DriverGetVersion),
        ENTRY(GetErrorName),
        ENTRY(GetErrorString),
        ENTRY(DeviceGetCount),
        ENTRY(DeviceGetName),
        ENTRY(DeviceGetUuid),
        ENTRY(DeviceGetAttribute),
        ENTRY(DevicePrimaryCtxRetain),
        ENTRY(CtxGetCurrent),
        ENTRY(CtxSetCurrent),
        ENTRY(CtxPushCurrent),
        ENTRY(CtxPopCurrent),
        ENTRY(CtxGetId),
        ENTRY(CtxGetDevice),
        ENTRY(CtxFromGreenCtx),
        ENTRY(CtxGetDevResource),
        ENTRY(StreamGetCtx),
        ENTRY(StreamIsCapturing),
        ENTRY(StreamGetCaptureInfo),
        ENTRY(StreamCreate),
        ENTRY(StreamDestroy),
        ENTRY(StreamSynchronize),
        ENTRY(ThreadExchangeStreamCaptureMode),
        ENTRY(MemAlloc),
        ENTRY(MemFree),
        ENTRY(MemHostAlloc),
        ENTRY(MemFreeHost),
        ENTRY(MemGetAddressRange),
        ENTRY(EventCreate),
        ENTRY(EventDestroy),
        ENTRY(EventRecord),
        ENTRY(EventQuery),
        ENTRY(CtxRecordEvent),
        ENTRY(StreamBeginCapture),
        ENTRY(StreamEndCapture),
        ENTRY(GraphDestroy),
        {"cuStreamQuery", (void (*)(void))StreamSynchronize},
        ENTRY(EventSynchronize),
        ENTRY(EventElapsedTime),
        ENTRY(MemcpyAsync),
        ENTRY(ModuleLoadData),
        ENTRY(ModuleUnload),
        ENTRY(ModuleGetFunction),
        ENTRY(ModuleGetGlobal),
        ENTRY(FuncGetAttribute),
        ENTRY(FuncSetAttribute),
        ENTRY(FuncSetCacheConfig),
        ENTRY(FuncSetSharedMemConfig),
        ENTRY(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags),
        ENTRY(OccupancyMaxActiveClusters),
        ENTRY(LaunchKernel),
        ENTRY(LaunchKernelEx),
    };
    *pfn = NULL;
    /* These are the signatures of CUDA 12. */
    for (size_t i = 0; cudaVersion < 13000 && i < sizeof entries / sizeof *entries; i++)
        if (strcmp(entries[i].name, symbol) == 0)
            memcpy(pfn, &entries[i].function, sizeof *pfn);
    if (cudaVersion >= 12050 && strcmp(symbol, "cuStreamGetCtx") == 0)
        memcpy(pfn, &(void (*)(void)){(void (*)(void))StreamGetCtx_v2}, sizeof *pfn);
    return CUDA_SUCCESS;
}
