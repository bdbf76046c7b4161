//! Turns a YAML tree into scenarios, and refuses whatever could only fail later or never.
//! Used by `load`.

mod assertion;
mod call;
mod claim;
mod client;
mod document;
mod expect;
mod fields;
mod scope;
mod step;
mod test;

pub use document::{Document, Variables};

type Parsed<T> = Result<T, super::problem::Problem>;
