# shellcheck shell=bash
# Sourced by examples/run and tests/run: installs what is missing, and says what it installs.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$(realpath -m "${BUILD_DIR:-$root/build}")
own_cuda=$build/cuda/nvidia/cu13
nvrtc_wheels=(nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88
    nvidia-cuda-cccl==13.0.85)
nvcc_wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88)
# g++ compiles kernels for the CPU.
build_packages=(gcc g++ libc6-dev cmake make ninja-build libclang-dev libyaml-dev libjansson-dev libxxhash-dev
    zlib1g-dev)

# Usage: install_packages PACKAGE...
# Call it once, with all of them, so that nobody has to ask an administrator twice.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. The build needs: $*"
        return
    fi
    for package in "$@"; do
        # There is a line for each architecture that dpkg knows the package in.
        [[ $'\n'$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == *$'\n'installed* ]] ||
            missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    if [[ $(id -u) != 0 ]]; then
        as_root=(sudo)
        if ! command -v sudo >/dev/null || ! sudo -p "Password of %p, to install ${missing[*]}: " true; then
            echo "System packages are missing, and sudo cannot be used. Ask an administrator to run:" >&2
            echo "apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
            exit 1
        fi
    fi
    echo "Installing system packages: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Usage: find_cuda FILE
# Sets CUDA_HOME to a toolkit that has NVRTC and that file, or fails.
find_cuda() {
    local candidate nvcc
    nvcc=$(command -v nvcc || true)
    for candidate in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" /usr/local/cuda "$own_cuda"; do
        if [[ -n $candidate && -e $candidate/include/nvrtc.h && -e $candidate/$1 ]]; then
            export CUDA_HOME=$candidate
            return
        fi
    done
    return 1
}

# Usage: set_up nvrtc|nvcc [PACKAGE...]
# Installs what the build needs and these packages, and sets CUDA_HOME to a toolkit that has NVRTC, or nvcc
# too. If there is none, one is put together in the build folder from NVIDIA's wheels.
set_up() {
    local needed=include/nvrtc.h wheels=("${nvrtc_wheels[@]}") packages=("${build_packages[@]}" "${@:2}")
    if [[ $1 == nvcc ]]; then
        needed=bin/nvcc
        wheels+=("${nvcc_wheels[@]}")
    fi
    if find_cuda "$needed"; then
        install_packages "${packages[@]}"
        return
    fi
    install_packages "${packages[@]}" python3-pip
    echo "No CUDA Toolkit was found. Installing NVIDIA's packages into $build/cuda: ${wheels[*]}"
    python3 -m pip install --quiet --no-deps --upgrade --target "$build/cuda" "${wheels[@]}"
    ln -sfn lib "$own_cuda/lib64"
    export CUDA_HOME=$own_cuda
}

# Usage: build_in FOLDER [CMAKE_OPTION...]
build_in() {
    cmake -S "$root" -B "$1" -G Ninja -DCUDAToolkit_ROOT="$CUDA_HOME" "${@:2}"
    cmake --build "$1" --parallel "$(nproc)"
}
