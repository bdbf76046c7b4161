//! Prints for the runner and the CLI, and survives a closed pipe: the reports are still owed.

use std::io::{self, Write};

pub fn out(text: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(text.as_bytes());
    let _ = stdout.flush();
}

pub fn err(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
