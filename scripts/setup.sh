# shellcheck shell=bash
# Sourced by examples/run and tests/run: installs what is missing, and says what it installs.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$(realpath -m "${BUILD_DIR:-$root/build}")
nvrtc_wheels=(nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88
    nvidia-cuda-cccl==13.0.85)
nvcc_wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88)

install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. The build needs: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    echo "Installing system packages: ${missing[*]}"
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_build_packages() {
    install_packages gcc libc6-dev cmake make ninja-build libclang-dev libyaml-dev libjansson-dev libxxhash-dev zlib1g-dev
}

# Sets CUDA_HOME to a toolkit that has NVRTC and, if the argument is "nvcc", that too. If there is none, one
# is put together in the build folder from NVIDIA's wheels.
find_or_install_cuda() {
    local candidate nvcc needed=include/nvrtc.h wheels=("${nvrtc_wheels[@]}") own=$build/cuda/nvidia/cu13
    if [[ $1 == nvcc ]]; then
        needed=bin/nvcc
        wheels+=("${nvcc_wheels[@]}")
    fi
    nvcc=$(command -v nvcc || true)
    for candidate in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda "$own"; do
        if [[ -n $candidate && -e $candidate/include/nvrtc.h && -e $candidate/$needed ]]; then
            export CUDA_HOME=$candidate
            return
        fi
    done
    install_packages python3-pip ca-certificates
    echo "No CUDA Toolkit was found. Installing NVIDIA's packages into $build/cuda: ${wheels[*]}"
    python3 -m pip install --quiet --no-deps --upgrade --target "$build/cuda" "${wheels[@]}"
    ln -sfn lib "$own/lib64"
    export CUDA_HOME=$own
}

# Usage: build_in FOLDER [CMAKE_OPTION...]
build_in() {
    cmake -S "$root" -B "$1" -G Ninja -DCUDAToolkit_ROOT="$CUDA_HOME" "${@:2}"
    cmake --build "$1" --parallel "$(nproc)"
}
