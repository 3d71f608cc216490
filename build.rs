//! Triggers a rebuild of the embedded packs when a file is added to one of them.

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=packs/starter");
}
