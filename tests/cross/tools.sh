# Installs what the cross checks need. Downloads that are not the system's go into $work.

debian() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Gives cargo a standard library for the target: rustup's or, where that is out of reach, one from
# conda-forge.
rust_target() {
    rustup target add "$1" && return
    echo "rustup cannot add $1, so conda-forge is used"
    case $1 in
        aarch64-*)
            conda_forge arm rust=1.94.0 "rust-std-$1=1.94.0"
            export PATH="$work/arm/bin:$PATH"
            ;;
        thumbv7em-*) bare_metal_library "$1" ;;
    esac
}

conda_forge() {
    [ -d "$work/$1/lib" ] || micromamba create -q -y -p "$work/$1" -c conda-forge "${@:2}"
}

# conda-forge has only the source of this library, which must match the compiler.
bare_metal_library() {
    local target=$1 version
    version=$(rustc --version | cut -d' ' -f2)
    conda_forge "source-$version" --no-deps "rust-src=$version"
    local library=$work/source-$version/lib/rustlib/src/rust/library sysroot=$work/sysroot-$version
    local out=$sysroot/lib/rustlib/$target/lib
    mkdir -p "$out"
    compile() {
        RUSTC_BOOTSTRAP=1 rustc --edition 2024 --crate-type rlib -O --cap-lints allow \
            -Zforce-unstable-if-unmarked --target "$target" --sysroot "$sysroot" --out-dir "$out" \
            --crate-name "$@"
    }
    compile core "$library/core/src/lib.rs"
    compile compiler_builtins "$library/compiler-builtins/compiler-builtins/src/lib.rs" --cfg thumb \
        --cfg 'feature="compiler-builtins"' --cfg 'feature="mem"' --cfg 'feature="unstable-intrinsics"'
    compile alloc "$library/alloc/src/lib.rs"
    export CARGO_TARGET_THUMBV7EM_NONE_EABIHF_RUSTFLAGS="--sysroot $sysroot"
}
