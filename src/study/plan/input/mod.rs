//! What a scenario's `plan` block asks for: its settings, events, futures and horizon, and the user's limits.

pub mod event;
pub mod future;
pub mod horizon;
pub mod limits;
pub mod settings;
