//! The kit's own tests, which use the built binary as a user would.

mod aaep;
mod aap;
mod blame;
mod client;
mod codegen;
mod deployed;
mod explore;
mod guest;
mod layers;
mod levels;
mod manual;
mod misbehaving;
mod ordinary;
mod proof;
mod reports;
mod running;
mod scenarios;
mod settings;
mod start;
mod support;
mod tls;
mod unproven;
mod verdict;
mod versions;
