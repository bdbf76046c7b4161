//! Tests as data: ACTS files, with this kit's `x-` keys.
//! Used by `server`, `a2a::client` and `lint`.
//!
//! A file becomes a [`yaml`] tree that remembers positions, then a [`Scenario`] in which every
//! word, variable and path has been checked. [`execute`] runs one against an agent.

mod assertion;
mod client;
mod cost;
mod execute;
mod format;
mod load;
mod matcher;
mod model;
mod parse;
mod path;
mod pattern;
mod problem;
mod retired;
mod schema;
mod shape;
mod template;
#[cfg(test)]
mod tests;
mod yaml;

pub use client::ClientTest;
pub use execute::execute;
pub use load::{builtin, load_dirs, read_paths};
pub use model::Scenario;
pub use problem::nearest;
pub use schema::schema;
