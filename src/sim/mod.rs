//! The workload under an autoscaler: pods, nodes, a queue, readings and scores, in one event loop.
//!
//! Nothing here does I/O, and an autoscaler is known only as a [`Controller`].

mod demand;
mod engine;
mod gauge;
mod nodes;
mod pods;
mod queue;
mod readings;
mod schedule;
mod scorer;
mod scores;
mod tally;
mod timeline;
mod timing;
mod workload;
mod world;

pub use demand::{Demand, Signal};
pub use engine::{Controller, Outcome, run};
pub use gauge::{Gauge, Input, Live, Outage, Part, shift_earlier};
pub use nodes::NodePool;
pub use pods::Cohort;
pub use queue::{Queue, QueueStatus};
pub use readings::{ReadingCursor, Readings};
pub use schedule::{follow, optimum, pods_needed};
pub use scores::{Score, ScoreUnit, Scores};
pub use timeline::{Curve, Timeline};
pub use timing::{Timing, round_up};
pub use workload::{Capacity, Workload};
pub use world::World;
