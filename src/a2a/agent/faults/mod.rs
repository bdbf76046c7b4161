//! Bugs that a real agent could have, each written from the specification to break one requirement.

use super::catalog::Fault;

pub const ALL: &[&[Fault]] = &[];
