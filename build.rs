//! Compiles each file of `proto/` to a descriptor set, in Rust, so that building needs no protoc.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    // The folder is embedded, and cargo cannot see that a new file belongs to it.
    println!("cargo::rerun-if-changed=scenarios");

    for name in ["a2a", "a2a_v0_3"] {
        let mut compiler = protox::Compiler::new(["proto"])?;
        compiler
            .include_imports(true)
            .open_file(format!("{name}.proto"))?;
        let out = PathBuf::from(env::var("OUT_DIR")?).join(format!("{name}.protoset"));
        // The encoded set keeps the REQUIRED marks, which the typed one drops.
        fs::write(out, compiler.encode_file_descriptor_set())?;
    }
    Ok(())
}
