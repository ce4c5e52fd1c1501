# shellcheck shell=bash disable=SC2154
# Projects that use an installed klgen. Sourced by run.

# Usage: check_find_package PREFIX [CMAKE_OPTION...]
check_find_package() {
    rm -rf app app-build
    cp -r "$here/app" app
    cmake -S app -B app-build -G Ninja "-DCMAKE_PREFIX_PATH=$1" "${@:2}"
    grep -F "klgen_DIR:PATH=$1/" app-build/CMakeCache.txt
    cmake --build app-build
    rm -r app
    KERNEL_LAUNCHER_STRICT=1 launches app-build/app
    launches app-build/two_libraries
}

# Usage: check_makefile PREFIX [MAKE_ARGUMENT...]
check_makefile() {
    local folder
    folder=$(dirname "$(find "$1" -name klgen.pc)")
    rm -rf app
    cp -r "$here/app" app
    PKG_CONFIG_LIBDIR=$folder make -C app "${@:2}"
    KERNEL_LAUNCHER_STRICT=1 launches app/app
}

# Usage: expect_completion WORDS... -- EXPECTED...
expect_completion() {
    local COMP_WORDS=() COMPREPLY=() COMP_CWORD
    while [ "$1" != -- ]; do
        COMP_WORDS+=("$1") && shift
    done
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    "_${COMP_WORDS[0]}" "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [ "${COMPREPLY[*]}" = "${*:2}" ] || fail "'${COMP_WORDS[*]}' completes to '${COMPREPLY[*]}', not '${*:2}'"
}

check_completion() {
    shellcheck "$1"/share/bash-completion/completions/*
    # shellcheck source=/dev/null
    source "$1/share/bash-completion/completions/klgen" && source "$1/share/bash-completion/completions/kltune"
    mkdir "tuned folder" && touch tuned.txt
    expect_completion klgen ex -- explain
    expect_completion klgen --de -- --depfile
    expect_completion klgen explain --de -- --device
    expect_completion klgen list --op -- --option
    expect_completion klgen explain --wisdom tun -- "tuned folder"
    expect_completion kltune sim -- simulate
    expect_completion kltune -o tun -- "tuned folder"
    expect_completion kltune simulate --see -- --seeds
    expect_completion kltune run --fl -- --flush-l2
    expect_completion kltune wisdom pru -- prune
    expect_completion kltune wisdom prune --a -- --apply
    expect_completion kltune wisdom list --a --
}

# Usage: check_page PAGE COMMAND...
# The page must have every word of the command's --help.
check_page() {
    local shown word
    groff -man -ww -Tascii -P-cbou -rLL=300n "$1" >page 2>warnings
    [ ! -s warnings ] || fail "$1: $(cat warnings)"
    shown=$(cat page)
    "${@:2}" --help >usage
    grep -q ^Options: usage
    while read -r word; do
        [[ ${shown,,} == *"${word,,}"* ]] || fail "$1 lacks '$word'"
    done < <(sed 's/^Usage://' usage | tr -s ' :' '\n' | sort -u)
}

check_manual() {
    local command
    check_page "$1/share/man/man1/klgen.1" "$1/bin/klgen"
    check_page "$1/share/man/man1/kltune.1" "$1/bin/kltune"
    for command in run report wisdom export import simulate; do
        check_page "$1/share/man/man1/kltune-$command.1" "$1/bin/kltune" "$command"
    done
    "$1/bin/klgen" schema | cmp - "$1/share/klgen/spec.schema.json"
    diff -r "$1/share/doc/klgen/docs" "$root/docs"
}

# Usage: embeds "ARCHITECTURE..." CMAKE_OPTION...
embeds() {
    local found
    PATH="$PWD/machine:$PATH" cmake "${@:2}" -B unasked -G Ninja
    cmake --build unasked --target inherits
    found=$(sed -n 's,.*/\* sm_\([0-9]*\) \*/.*,\1,p' unasked/inherits.kl/flags.kl.c | sort -un | xargs)
    [ "$found" = "$1" ] || fail "with ${*:2}, '$found' is embedded, not '$1'"
}

check_architectures() {
    mkdir machine
    printf '#!/bin/sh\necho 8.6\necho 8.9\necho 8.6\n' >machine/nvidia-smi
    chmod +x machine/nvidia-smi
    embeds "86 89" "$@"
    embeds "80 90" "$@" "-DCMAKE_CUDA_ARCHITECTURES=80-virtual;90a-real;90"
    embeds "86 89" "$@" -DCMAKE_CUDA_ARCHITECTURES=native
    embeds "" "$@" -DKLGEN_EMBED=OFF
}

check_flags() {
    cmake --install "$KLGEN_BUILD" --prefix prefix
    local options=(-S "$here/flags" -DCMAKE_BUILD_TYPE=Release "-DCMAKE_PREFIX_PATH=$PWD/prefix")
    cmake "${options[@]}" -B "in c"
    cmake --build "in c"
    cmake "${options[@]}" -B in-cuda -G Ninja -DMORE_LANGUAGES=CUDA "-DCMAKE_CUDA_COMPILER=$TOOLKIT/bin/nvcc" \
        -DCMAKE_CUDA_ARCHITECTURES=90 -DCMAKE_CUDA_FLAGS=--fmad=false
    cmake --build in-cuda
    local word
    for word in --use_fast_math --fmad=false -DFOR_CUDA; do
        grep -F -- "\"$word\"" in-cuda/inherits.kl/flags.kl.c
    done
    check_architectures "${options[@]}"
    if grep BUILD_NUMBER in-cuda/inherits.kl/flags.kl.c; then
        fail "a macro that the kernel does not use is in its stub"
    fi
}

# Usage: stops TARGET FILE
stops() {
    if cmake --build "$generator" --target "$1" >log 2>&1 || ! grep "$2:.*error: host code writes" log; then
        cat log && fail "$1 does not stop at $2"
    fi
}

check_uses() {
    local generator name project="my project"
    cmake --install "$KLGEN_BUILD" --prefix prefix
    for generator in Ninja "Unix Makefiles"; do
        rm -rf "$project" && cp -r "$here/uses" "$project"
        cmake -S "$project" -B "$generator" -G "$generator" "-DCMAKE_PREFIX_PATH=$PWD/prefix" \
            "-DCMAKE_CUDA_COMPILER=$TOOLKIT/bin/nvcc" -DCMAKE_CUDA_ARCHITECTURES=90
        for name in later in_expression linked generated own_flags from_parent called_above called_below; do
            rm -f "$generator/own/made/writes.cu"
            stops $name writes.cu
        done
        stops generated_header writes.inl
        cmake --build "$generator" --target edited edited_objects
        cmake --build "$generator" --target edited edited_objects >log
        if grep -e Checking -e Linking log; then
            fail "the uses are checked with nothing changed"
        fi
        cp "$project/own/writes.cu" "$project/own/harmless.cuh"
        for name in edited edited edited_objects edited_objects; do
            stops $name harmless.cuh
            if grep 'Generating .*\.kl\.c' log; then
                fail "an edit of another source generates the launchers again"
            fi
        done
    done
}

check_prefix() {
    local prefix="$scratch/moved prefix"
    cmake --install "$KLGEN_BUILD" --prefix "$scratch/first"
    mv first "$prefix"
    if grep -rIF -e "$scratch/first" -e "$KLGEN_BUILD" -e "$root/runtime" "$prefix"; then
        fail "an installed file names the prefix, the build or the checkout"
    fi
    "$prefix/bin/kltune" --help | grep ^Usage:
    check_find_package "$prefix" -DWITH_FORTRAN=ON
    launches app-build/in_fortran
    MALLOC_PERTURB_=165 launches app-build/reopen "$PWD/app-build/libhalve.so"
    # The profile is printed at exit, when the library is long gone.
    KERNEL_LAUNCHER_PROFILE=1 launches app-build/reopen "$PWD/app-build/libhalve.so" 2>profile
    grep '^scale  *100 ' profile
    check_makefile "$prefix"
    check_manual "$prefix"
    check_completion "$prefix"
}

# Each library that an installed file needs must come from a package in Depends.
check_depends() {
    local depends library owner
    depends=$(dpkg-deb --field klgen_*.deb Depends)
    while read -r library; do
        owner=$(dpkg-query --search "*/$library" | cut -d: -f1 | sort -u)
        tr -s ', ' '\n' <<<"$depends" | grep -Fx "$owner" || fail "'$depends' lacks the package of $library"
    done < <(find deb/usr/bin deb/usr/lib -type f \( -executable -o -name '*.so.*' \) -exec objdump -p {} + |
        awk '$1 == "NEEDED" { print $2 }' | sort -u)
    [[ $depends == *libclang* && $depends != *cuda* && $depends != *nvidia* ]] || fail "wrong Depends: $depends"
    [[ $depends == *g++* ]] || fail "'$depends' lacks the C++ compiler of the CPU location"
    [[ $depends =~ libclang1-([0-9]+) && $depends == *"libclang-common-${BASH_REMATCH[1]}-dev"* ]] ||
        fail "'$depends' lacks the headers of its libclang"
}

check_packages() {
    cpack --config "$KLGEN_BUILD/CPackConfig.cmake" -B "$scratch"
    rm -r _CPack_Packages
    dpkg-deb --extract klgen_*.deb deb
    check_depends
    check_find_package "$scratch/deb/usr"
    mkdir tarball
    tar -xf klgen-*.tar.gz -C tarball --strip-components=1
    diff <(cd deb/usr && find . | sort) <(cd tarball && find . | sort)
    check_makefile "$scratch/tarball"
}

# libkl alone and static, as a cross build.
check_runtime() {
    local prefix=$scratch/runtime cross=(-DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSTEM_PROCESSOR=$(uname -m)")
    cmake -S "$root" -B build -G Ninja "${cross[@]}" -DKLGEN_RUNTIME_ONLY=ON -DKLGEN_STATIC=ON \
        "-DCUDAToolkit_ROOT=$TOOLKIT"
    if grep -iE '^KLGEN_(clang|yaml|zlib)' build/CMakeCache.txt; then
        fail "the runtime's build looks for the programs' libraries"
    fi
    cmake --build build --parallel "$(nproc)"
    cmake --install build --prefix "$prefix"
    nm --extern-only "$(find "$prefix" -name libkl.a)" >symbols
    grep ' T kl_kernel_launch$' symbols
    if grep -E '^[0-9a-f]+ ' symbols | grep -v ' T kl_' || grep json symbols; then
        fail "libkl.a shows more than its interface"
    fi

    if cmake -S "$here/app" -B refused "-DCMAKE_PREFIX_PATH=$prefix" 2>log; then
        fail "a project was configured with no klgen"
    fi
    grep KLGEN_EXECUTABLE log
    check_find_package "$prefix" "${cross[@]}" "-DKLGEN_EXECUTABLE=$KLGEN"
    check_makefile "$prefix" "KLGEN=$KLGEN"
    objdump -p app/app >needs
    if grep -E 'NEEDED.*(libkl|jansson)' needs; then
        fail "a program with the static libkl needs a shared library for it"
    fi
}

check_thin() {
    local prefix=$scratch/thin setting
    cmake -S "$root" -B build -G Ninja -DKLGEN_ADDONS=OFF -DKLGEN_RUNTIME_ONLY=ON -DKLGEN_WERROR="${CI:-OFF}" \
        "-DCUDAToolkit_ROOT=$TOOLKIT"
    cmake --build build --parallel "$(nproc)"
    if find build -name '*.o' | grep addons/; then
        fail "an add-on was compiled"
    fi
    cmake --install build --prefix "$prefix"
    check_find_package "$prefix" -DWITHOUT_ADDONS=ON "-DKLGEN_EXECUTABLE=$KLGEN"
    launches app-build/without_addons
    for setting in LOCATION=host CAPTURE=scale PROFILE=1; do
        if launches env "KERNEL_LAUNCHER_$setting" app-build/app >log; then
            fail "KERNEL_LAUNCHER_$setting was ignored"
        fi
        grep KLGEN_ADDONS=OFF log
    done

    cmake -B build -S "$root" -DKLGEN_RUNTIME_ONLY=OFF -DKLGEN_BUILD_EXAMPLES=OFF "-DKLGEN_EXECUTABLE=$KLGEN"
    cmake --build build --parallel "$(nproc)"
    build/kltune/kltune report --csv "$root"/tests/released/0.1/*.journal | grep -c ,ok
}
