# shellcheck shell=bash disable=SC2154
# Projects that build klgen from its source. Sourced by run.

expect_regenerated() {
    local count
    count=$(cmake --build "$build" | { grep -c 'Generating .*\.kl\.c' || true; })
    [ "$count" = "$1" ] || { echo "$count files were generated after $2, not $1" && exit 1; }
}

# Usage: check_project CMAKE_OPTION...
# Builds a user's project, checks what regenerates, and runs it with its sources deleted.
check_project() {
    local project="$scratch/my project, 1" build="$scratch/my build" file header record
    local wisdom="$project/wisdom [1]"
    cp -r "$here/project" "$project"
    mkdir "$wisdom" "$project/headers, more"
    cmake -S "$project" -B "$build" -DCMAKE_BUILD_TYPE=Debug "-DCUDAToolkit_ROOT=$TOOLKIT" "$@"
    cmake --build "$build" --parallel "$(nproc)"
    cmake --install "$build" --prefix "$scratch/theirs"
    [ ! -e "$scratch/theirs" ] || fail "klgen installs itself with a project that includes it"

    expect_regenerated 0 "no change"
    for file in kernels/scale.yaml kernels/scale.cu kernels/factor.cuh include/range.h; do
        touch "$project/$file"
        expect_regenerated 2 "a change of $file"
    done
    touch "$project/main.c" "$project/kernels/unrelated.h"
    expect_regenerated 0 "a change of other files"

    header='{"version": "1.0", "tunable_parameters": ["threads"]}'
    record='{"config": [64], "problem_size": [4], "time": 1}'
    echo "$header" >"$wisdom/scale.wisdom"
    expect_regenerated 1 "a new wisdom file"
    echo "$record" >>"$wisdom/scale.wisdom"
    expect_regenerated 1 "a new record"
    grep -q embedded:scale.wisdom "$build/library.kl/scale.kl.c"
    touch "$wisdom/notes.txt" "$project/CMakeLists.txt"
    expect_regenerated 0 "another file among the wisdom"
    rm "$wisdom/scale.wisdom"
    expect_regenerated 1 "deleting the wisdom"
    expect_regenerated 0 "no change since deleting the wisdom"
    [ "$(grep -c embedded:scale.wisdom "$build/library.kl/scale.kl.c")" = 0 ]

    cp "$project/kernels/bare.cu" "$scratch/bare.cu"
    echo '__global__ void broken() { nope(); }' >>"$project/kernels/bare.cu"
    if cmake --build "$build" >"$scratch/log" 2>&1; then
        echo "a broken kernel did not fail the build" && exit 1
    fi
    grep 'kernels/bare.cu:2:28: error' "$scratch/log"
    cp "$scratch/bare.cu" "$project/kernels/bare.cu"
    expect_regenerated 1 "mending the kernel"

    rm -r "$project"
    cd /
    launches "$build/in_c"
    launches "$build/cxx_only/in_cxx"
}

check_subdirectory() {
    check_project -G "Unix Makefiles" "-DKLGEN_SOURCE=$root"
}

# The repository is made from the files as they are now, committed or not.
check_fetched() {
    mkdir klgen
    cp -r "$root"/{CMakeLists.txt,cli,klgen,kltune,runtime,templates} klgen
    git -C klgen init --quiet --initial-branch=main
    git -C klgen add .
    git -C klgen -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message=klgen
    check_project -G Ninja "-DKLGEN_URL=file://$scratch/klgen"
}
