//! Prints for the runner and the CLI, and survives a failed write: the reports are still owed.

use std::{
    io::{self, Write},
    sync::OnceLock,
};

static LOST: OnceLock<io::Error> = OnceLock::new();

pub fn out(text: &str) {
    let mut stdout = io::stdout().lock();
    note(
        stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush()),
    );
}

pub fn err(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Takes note of a write to standard output. A reader that has left, as `head` does, is no error.
pub fn note(written: io::Result<()>) {
    if let Some(error) = written
        .err()
        .filter(|it| it.kind() != io::ErrorKind::BrokenPipe)
    {
        LOST.get_or_init(|| error);
    }
}

/// Why some of standard output was not written.
pub fn lost_output() -> Option<&'static io::Error> {
    LOST.get()
}
