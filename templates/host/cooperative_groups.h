/* Cooperative groups: blocks, tiles, coalesced threads and the grid. */
#pragma once
#define _CG_QUALIFIER inline
#define _CG_STATIC_QUALIFIER static inline

namespace __kl {
/* Where each thread of the block shows its value to its group. */
static thread_local const void *shown[1024];
} // namespace __kl

namespace cooperative_groups {

class thread_group {
  public:
    /* `key` is a mask of lanes for a group within a warp, and else the size of a tile. */
    thread_group(kli_wait_kind __kind, unsigned __key, unsigned long long __size, unsigned long long __rank)
        : __kind(__kind), __key(__key), __size(__size), __rank(__rank) {}
    unsigned long long size() const { return __size; }
    unsigned long long num_threads() const { return __size; }
    unsigned long long thread_rank() const { return __rank; }
    void sync(__KL_CALLER) const { __meet("a group's sync", __at); }

    unsigned __meet(const char *__name, __kl::caller __at) const {
        if (__kind == KLI_WAIT_GRID && !__kl::block->is_cooperative)
            __kl::fail("a grid's sync needs a cooperative launch", __at);
        return __kl::wait(__kind, __key, 0, __name, __at).result;
    }

    /* Calls `use` with a function from a rank to that thread's value. */
    template <class _Value, class _Use>
    auto __share(const _Value &__value, const char *__name, __kl::caller __at, _Use __use) const {
        unsigned __own = __kl::rank();
        __kl::shown[__own] = &__value;
        __meet(__name, __at);
        auto __result = __use([&](unsigned __member) {
            unsigned __index = __kind == KLI_WAIT_WARP ? (__own & ~31u) + __fns(__key, 0, __member + 1)
                                                        : __own - __rank + __member;
            const void *__theirs = __member < __size ? __kl::shown[__index] : nullptr;
            /* One that has exited shows nothing. */
            alignas(_Value) static const char __zero[sizeof(_Value)] = {};
            return *static_cast<const _Value *>(__theirs ? __theirs : __zero);
        });
        __meet(__name, __at);
        __kl::shown[__own] = nullptr;
        return __result;
    }

    kli_wait_kind __kind;
    unsigned __key;
    unsigned long long __size, __rank;
};

class thread_block : public thread_group {
  public:
    thread_block() : thread_group(KLI_WAIT_BLOCK, 0, size(), thread_rank()) {}
    static void sync(__KL_CALLER) { __syncthreads(__at); }
    static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned num_threads() { return size(); }
    static unsigned thread_rank() { return __kl::rank(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
};

class grid_group : public thread_group {
  public:
    grid_group() : thread_group(KLI_WAIT_GRID, 0, size(), thread_rank()) {}
    static bool is_valid() { return __kl::block->is_cooperative; }
    static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z);
    }
    static unsigned long long size() { return num_blocks() * thread_block::size(); }
    static unsigned long long num_threads() { return size(); }
    static unsigned long long thread_rank() { return block_rank() * thread_block::size() + __kl::rank(); }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

/* What tiles and coalesced groups have in common. Masks count ranks, not lanes. */
class __collective : public thread_group {
  public:
    __collective(thread_group __group, unsigned __meta_size, unsigned __meta_rank)
        : thread_group(__group), __meta_size(__meta_size), __meta_rank(__meta_rank) {}
    unsigned size() const { return __size; }
    unsigned num_threads() const { return __size; }
    unsigned thread_rank() const { return __rank; }
    unsigned meta_group_size() const { return __meta_size; }
    unsigned meta_group_rank() const { return __meta_rank; }

    template <class _Value> _Value shfl(_Value __value, unsigned __from, __KL_CALLER) const {
        return __fetch(__value, __from % __size, __at);
    }
    template <class _Value> _Value shfl_up(_Value __value, unsigned __by, __KL_CALLER) const {
        return __fetch(__value, __rank - __by, __at);
    }
    template <class _Value> _Value shfl_down(_Value __value, unsigned __by, __KL_CALLER) const {
        return __fetch(__value, __rank + __by, __at);
    }
    template <class _Value> _Value shfl_xor(_Value __value, unsigned __flip, __KL_CALLER) const {
        return __fetch(__value, __rank ^ __flip, __at);
    }
    int any(int __predicate, __KL_CALLER) const { return !!__find(!!__predicate, true, __at); }
    int all(int __predicate, __KL_CALLER) const { return !any(!__predicate, __at); }
    unsigned ballot(int __predicate, __KL_CALLER) const { return __find(!!__predicate, true, __at); }
    template <class _Value> unsigned match_any(_Value __value, __KL_CALLER) const {
        return __find(__value, __value, __at);
    }
    template <class _Value> unsigned match_all(_Value __value, int &__agree, __KL_CALLER) const {
        unsigned __same = match_any(__value, __at);
        __agree = unsigned(__popc(__same)) == __size;
        return __agree ? __same : 0;
    }

  private:
    template <class _Value> _Value __fetch(_Value __value, unsigned long long __from, __kl::caller __at) const {
        return __share(__value, "a group's shuffle", __at,
                       [&](auto __of) { return __from < __size ? __of(__from) : __value; });
    }
    template <class _Value> unsigned __find(_Value __value, _Value __wanted, __kl::caller __at) const {
        return __share(__value, "a group's vote", __at, [&](auto __of) {
            unsigned __found = 0;
            for (unsigned __i = 0; __i < __size; __i++) {
                _Value __theirs = __of(__i);
                __found |= unsigned(!__builtin_memcmp(&__theirs, &__wanted, sizeof __wanted)) << __i % 32;
            }
            return __found;
        });
    }
    unsigned __meta_size, __meta_rank;
};

inline thread_group __of_lanes(unsigned __lanes) {
    return thread_group(KLI_WAIT_WARP, __lanes, __popc(__lanes), __popc(__lanes & ((1u << __kl::lane()) - 1)));
}

inline __collective __tile_of(const thread_group &__parent, unsigned __size, __kl::caller __at) {
    if (!__size || (__size & (__size - 1)))
        __kl::fail("the size of a tile must be a power of two", __at);
    unsigned __count = (__parent.__size + __size - 1) / __size, __index = __parent.__rank / __size;
    if (__size > 32)
        return {thread_group(KLI_WAIT_TILE, __size, __size, __kl::rank() % __size), __count, __index};
    unsigned __lanes = ~0u >> (32 - __size) << (__kl::lane() & -__size);
    if (__parent.__kind == KLI_WAIT_WARP) {
        __lanes = 0;
        for (unsigned __i = __index * __size; __i < (__index + 1) * __size && __i < __parent.__size; __i++)
            __lanes |= 1u << __fns(__parent.__key, 0, __i + 1);
    }
    return {__of_lanes(__lanes), __count, __index};
}

class coalesced_group : public __collective {
  public:
    explicit coalesced_group(const __collective &__group) : __collective(__group) {}
};

template <unsigned _Size, class _Parent = void> class thread_block_tile : public __collective {
    static_assert(_Size && _Size <= 1024 && !(_Size & (_Size - 1)), "the size of a tile must be a power of two");

  public:
    explicit thread_block_tile(const __collective &__group) : __collective(__group) {}
    template <class _Other>
    thread_block_tile(const thread_block_tile<_Size, _Other> &__tile) : __collective(__tile) {}
    static constexpr unsigned size() { return _Size; }
    static constexpr unsigned num_threads() { return _Size; }
    static unsigned thread_rank() { return __kl::rank() % _Size; }
};

template <unsigned = 1024> struct block_tile_memory {};

inline thread_block this_thread_block() { return {}; }
template <unsigned _Size> thread_block this_thread_block(block_tile_memory<_Size> &) { return {}; }
inline grid_group this_grid() { return {}; }

/* libkl gives the call's position. */
inline coalesced_group coalesced_threads(unsigned __position = 0) {
    return coalesced_group({__of_lanes(__kl::converge(__position)), 1, 0});
}

template <unsigned _Size, class _Parent>
thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent, __KL_CALLER) {
    return thread_block_tile<_Size, _Parent>(__tile_of(__parent, _Size, __at));
}
inline thread_group tiled_partition(const thread_group &__parent, unsigned __size, __KL_CALLER) {
    return __tile_of(__parent, __size, __at);
}
inline coalesced_group tiled_partition(const coalesced_group &__parent, unsigned __size, __KL_CALLER) {
    return coalesced_group(__tile_of(__parent, __size, __at));
}
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class _Label>
coalesced_group labeled_partition(const __collective &__parent, _Label __label, __KL_CALLER) {
    unsigned __lanes = __match_any_sync(__parent.__key, (unsigned long long)__label, __at);
    unsigned __leaders = __ballot_sync(__parent.__key, __ffs(__lanes) == __kl::lane() + 1, __at);
    unsigned __before = __leaders & ((1u << (__ffs(__lanes) - 1)) - 1);
    return coalesced_group(__collective(__of_lanes(__lanes), __popc(__leaders), __popc(__before)));
}
inline coalesced_group binary_partition(const __collective &__parent, bool __side, __KL_CALLER) {
    unsigned __lanes = __match_any_sync(__parent.__key, __side, __at);
    return coalesced_group(__collective(__of_lanes(__lanes), __lanes == __parent.__key ? 1 : 2,
                                        __lanes != __parent.__key && __side));
}

template <class _Group> void sync(const _Group &__group, __KL_CALLER) { __group.sync(__at); }
template <class _Group> void synchronize(const _Group &__group, __KL_CALLER) { __group.sync(__at); }
template <class _Group> auto thread_rank(const _Group &__group) { return __group.thread_rank(); }
template <class _Group> auto group_size(const _Group &__group) { return __group.size(); }

template <class _Group, class _Call, class... _Arguments>
void invoke_one(const _Group &__group, _Call &&__call, _Arguments &&...__arguments) {
    if (__group.thread_rank() == 0)
        __call(static_cast<_Arguments &&>(__arguments)...);
}

/* Enough of it for the error to be the one that names clusters. */
struct cluster_group : grid_group {
    template <class _Value> static _Value *map_shared_rank(_Value *__address, int) { return __address; }
};
cluster_group this_cluster() __KL_REFUSED("clusters are");

} // namespace cooperative_groups
