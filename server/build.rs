fn main() {
    // `include_dir!` embeds the folder, but rustc would not notice a new file in it.
    println!("cargo::rerun-if-changed=../migrations");
}
