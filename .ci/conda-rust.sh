# shellcheck shell=bash
# For scripts that build for other systems. They take Rust from conda-forge, so that they need no rustup.

RUST_VERSION=1.96.0

# conda_rust FOLDER PACKAGE… installs Rust with those of its packages in FOLDER, and has `cargo` use it and build there.
conda_rust() {
    export CARGO_TARGET_DIR=$1
    toolchain=$1/rust-$RUST_VERSION
    local packages=(rust "rust-std-$(rustc --print host-tuple)" "${@:2}")
    if [[ ! -x $toolchain/bin/cargo ]]; then
        command -v micromamba >/dev/null || { echo "This needs micromamba, to install from conda-forge." >&2 && exit 1; }
        micromamba create -q -y --no-deps -p "$toolchain" -c conda-forge "${packages[@]/%/=$RUST_VERSION}"
    fi
}

# Leaves every crate unoptimised, since the build takes longer than what it is for.
cargo() {
    local package options=()
    for package in '"*"' $(sed -n 's/^\[profile\.dev\.package\.\(reglow-.*\)\]$/\1/p' Cargo.toml); do
        options+=(--config "profile.dev.package.$package.opt-level=0")
    done
    RUSTC=$toolchain/bin/rustc "$toolchain/bin/cargo" "${options[@]}" "$@"
}
