/* What both nvcc and NVRTC define in device code. */
#define __CUDACC__ 1
#define __CUDA_ARCH__ ${architecture}0
#define __CUDA_ARCH_LIST__ ${architecture}0
#define __CUDACC_VER_MAJOR__ ${major}
#define __CUDACC_VER_MINOR__ ${minor}
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ ${major}
#define __CUDA_API_VER_MINOR__ ${minor}
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1
${features}