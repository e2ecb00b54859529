//! A scenario as it arrives: from a file, from flags, or from a program.

pub mod builder;
pub mod draft;
pub mod open;
pub mod rail_settings;
pub mod range;
#[cfg(feature = "cli")]
pub mod recognise;
pub mod serving_settings;
pub mod settings;
pub mod text_or;
