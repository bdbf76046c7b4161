//! Compiles `proto/` to a descriptor set, in Rust, so that building needs no protoc.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    // The folder is embedded, and cargo cannot see that a new file belongs to it.
    println!("cargo::rerun-if-changed=scenarios");

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).open_file("a2a.proto")?;
    let out = PathBuf::from(env::var("OUT_DIR")?).join("a2a.protoset");
    // The encoded set keeps the REQUIRED marks, which the typed one drops.
    fs::write(out, compiler.encode_file_descriptor_set())?;
    Ok(())
}
