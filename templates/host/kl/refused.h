/* What only a GPU has. Each is an error where the kernel reaches it, and nowhere else. */
#pragma once

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };

namespace __kl {
void inline_ptx() __KL_REFUSED("inline PTX is");
void texture() __KL_REFUSED("textures and surfaces are");
void cluster() __KL_REFUSED("clusters are");
void address_space() __KL_REFUSED("address spaces are");
} // namespace __kl

#define __KL_REFUSE(name, why) \
    template <class T = int, class... Any> __attribute__((always_inline)) inline T name(Any...) { \
        __kl::why(); \
        return T(); \
    }
#define __KL_TEXTURE(name) \
    __KL_REFUSE(tex##name, texture) __KL_REFUSE(tex##name##Lod, texture) \
    __KL_REFUSE(tex##name##Grad, texture) __KL_REFUSE(surf##name##read, texture) \
    __KL_REFUSE(surf##name##write, texture)
__KL_TEXTURE(1D)
__KL_TEXTURE(2D)
__KL_TEXTURE(3D)
__KL_TEXTURE(1DLayered)
__KL_TEXTURE(2DLayered)
__KL_TEXTURE(Cubemap)
__KL_TEXTURE(CubemapLayered)
__KL_REFUSE(tex1Dfetch, texture)
__KL_REFUSE(tex2Dgather, texture)
__KL_REFUSE(__cluster_barrier_arrive, cluster)
__KL_REFUSE(__cluster_barrier_wait, cluster)
__KL_REFUSE(__clusterRelativeBlockRank, cluster)
__KL_REFUSE(__cvta_generic_to_shared, address_space)
__KL_REFUSE(__cvta_generic_to_global, address_space)
__KL_REFUSE(__isShared, address_space)
__KL_REFUSE(__isGlobal, address_space)
