//! Builds the console's islands to WebAssembly, so that `cargo build` is the only step.
//!
//! Leaves `app.js` and `app_bg.wasm` in `OUT_DIR`, from where the binary embeds them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

const TARGET: &str = "wasm32-unknown-unknown";
const OPT_OUT: &str = "PROMPTGATE_NO_RUSTUP";

fn main() -> Result<()> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    ensure_target()?;
    let wasm = compile_islands(&out_dir)?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(&wasm)
        .web(true)?
        .typescript(false)
        .remove_name_section(true)
        .generate(&out_dir)?;
    watch_inputs(&wasm)
}

fn ensure_target() -> Result<()> {
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let libdir = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?
        .stdout;
    if Path::new(String::from_utf8(libdir)?.trim()).exists() {
        return Ok(());
    }
    let remedy = format!("the console needs the {TARGET} target: run `rustup target add {TARGET}`");
    if env::var_os(OPT_OUT).is_some() {
        bail!(remedy);
    }
    println!(
        "cargo::warning=adding the {TARGET} target with rustup; set {OPT_OUT}=1 to forbid this"
    );
    let added = Command::new("rustup").args(["target", "add", TARGET]).status();
    ensure!(added.is_ok_and(|status| status.success()), remedy);
    Ok(())
}

fn compile_islands(out_dir: &Path) -> Result<PathBuf> {
    let release = env::var("PROFILE")? == "release";
    let profile = if release { "wasm-release" } else { "wasm-dev" };
    // A folder of its own stays off the outer build's lock. It is above OUT_DIR
    // because clippy gets another OUT_DIR and would compile everything again.
    let target_dir = out_dir.ancestors().nth(3).context("OUT_DIR is too shallow")?.join("islands");
    // Both sides must agree on erasure, or hydration meets markup it does not expect.
    let erased = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();

    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--locked", "--package", "promptgate-app", "--lib"])
        .args(["--crate-type", "cdylib", "--features", "hydrate"])
        .args(["--target", TARGET, "--profile", profile])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", if erased { "--cfg=erase_components" } else { "" })
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CLIPPY_ARGS")
        .status()?;
    ensure!(status.success(), "the console's islands did not compile");
    Ok(target_dir.join(TARGET).join(profile).join("app.wasm"))
}

/// Watches only what the wasm build read, so that editing a page does not repeat it.
fn watch_inputs(wasm: &Path) -> Result<()> {
    let rule = fs::read_to_string(wasm.with_extension("d"))?;
    let (_, sources) = rule.split_once(": ").context("unreadable dependency file")?;
    for source in sources.trim().replace("\\ ", "\0").split(' ') {
        println!("cargo::rerun-if-changed={}", source.replace('\0', " "));
    }
    for input in ["Cargo.toml", "Cargo.lock", "app/Cargo.toml"] {
        println!("cargo::rerun-if-changed={input}");
    }
    Ok(())
}
