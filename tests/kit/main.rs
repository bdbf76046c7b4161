//! The kit's own tests, which use the built binary as a user would.

mod aap;
mod codegen;
mod deployed;
mod misbehaving;
mod proof;
mod scenarios;
mod support;
mod tls;
