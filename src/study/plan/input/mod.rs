//! What a scenario's `plan` block asks for: its settings, events, futures and horizon.

pub mod event;
pub mod future;
pub mod horizon;
pub mod settings;
