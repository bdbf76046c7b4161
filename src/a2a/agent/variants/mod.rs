//! Agents that are unusual but legal. The kit must blame none of them.
//! `catalog` finds them by name in [`ALL`].

mod card;
mod conduct;
mod deployed;
mod features;
mod push;
mod shapes;
mod tasks;
mod v0_3;
mod wire;

pub use card::edit_url;
pub use conduct::plan;
pub use features::{OPTIONAL_EXTENSION, REQUIRED_EXTENSION};
pub use shapes::timestamps;

use super::catalog::Variant;

pub const ALL: &[&[Variant]] = &[
    features::VARIANTS,
    card::VARIANTS,
    conduct::VARIANTS,
    deployed::VARIANTS,
    tasks::VARIANTS,
    push::VARIANTS,
    shapes::VARIANTS,
    wire::VARIANTS,
    v0_3::VARIANTS,
];
