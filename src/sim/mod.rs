//! The closed loop: pods, readings and scores around the controller. No I/O.
//!
//! [`replay`] is the plain engine, which makes every reconcile. [`Simulator`] gives the same scores far faster, by
//! driving the same stepping core and leaving out the reconciles that cannot change anything.

mod bands;
mod demand;
mod engine;
mod initial;
mod keda;
mod model;
mod nodes;
mod pods;
mod precedent;
mod queue;
mod readings;
mod schedule;
mod scorer;
mod scores;
mod simulator;
mod skip;
mod timeline;
mod view;
mod waits;
mod world;

pub use demand::{Demand, Signal};
pub use engine::{Step, replay};
pub use keda::{Keda, Trigger, TriggerSource};
pub use model::{Capacity, Gauge, Input, Live, Model, Outage, Part, Timing};
pub use nodes::NodePool;
pub use queue::Queue;
pub use schedule::{follow, optimum, pods_needed};
pub use scores::{Needs, Score, ScoreUnit, Scores};
pub use simulator::Simulator;
pub use timeline::{Curve, Timeline};
pub use view::settled_proposal;
