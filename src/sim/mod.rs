//! The workload under an autoscaler: pods, nodes, a queue, readings and scores, in one event loop.
//!
//! Nothing here does I/O, and an autoscaler is known only as a [`Controller`].

mod balance;
mod consumers;
mod demand;
mod disruption;
mod engine;
mod gauge;
mod imbalance;
mod lifecycle;
mod nodes;
mod owner;
mod pods;
mod queue;
mod readings;
mod reserve;
mod schedule;
mod scheduler;
mod scorer;
mod scores;
mod service;
mod simple;
mod tally;
mod timeline;
mod timing;
mod workload;
mod world;

pub use balance::{HalfLife, Shares};
pub use consumers::Consumers;
pub use demand::{Demand, Signal};
pub use disruption::{Disruption, DisruptionKind, LossSize};
pub use engine::{Controller, Outcome, run};
pub use gauge::{Gauge, Input, Live, Outage, Part, Split, shift_earlier};
pub use lifecycle::Lifecycle;
pub use nodes::{NodePool, Nodes};
pub use owner::{Owner, Portion, Strategy};
pub use pods::{Cohort, Lost, Revision};
pub use queue::{JobRules, Queue, QueueState, QueueStatus};
pub use readings::{ReadingCursor, Readings};
pub use schedule::{follow, most_pods_needed, optimum, pods_needed};
pub use scores::{Score, ScoreUnit, Scores};
pub use simple::{Batch, PodTimes, Scoreboard, Shift, SimplePods};
pub use timeline::{Curve, Timeline};
pub use timing::{Timing, round_up};
pub use workload::{Capacity, Workload};
pub use world::World;
