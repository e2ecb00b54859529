//! A pool of equal nodes that grows when pods do not fit, and shrinks when nodes stand empty.
//!
//! Pods fill the nodes in order. The newest pods go first, so it is always the last nodes that empty.

use crate::base::units::{Replicas, Seconds};
use crate::sim::scoring::timeline::Curve;

/// The settings of the pool.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NodePool {
    pub pods_per_node: Replicas,
    /// Room for this many more pods is kept free.
    pub spare_pods: Replicas,
    pub min_nodes: i64,
    pub max_nodes: i64,
    /// The time from ordering a node until pods can be placed on it.
    pub startup: Seconds,
    /// How long a node stays after it was last needed.
    pub scale_down_delay: Seconds,
}

/// The nodes of the pool during a run. They are numbered from 1, in the order in which pods fill them.
pub struct Nodes {
    pool: NodePool,
    /// In order of node number.
    batches: Vec<Batch>,
    /// The node count so far.
    pub curve: Curve,
}

/// Consecutive nodes that become ready together and are removed together. A batch begins where the one before ends.
#[derive(Debug, Clone, Copy)]
struct Batch {
    last_node: i64,
    ready_at: Seconds,
    /// `NEVER` while the nodes are needed.
    removed_at: Seconds,
}

impl NodePool {
    /// How many nodes the pool wants for this many pods and the spare room.
    pub fn nodes_for(&self, pods: Replicas) -> i64 {
        let slots = (pods + self.spare_pods).0 as u64;
        let nodes = slots.div_ceil(self.pods_per_node.0 as u64) as i64;
        nodes.clamp(self.min_nodes, self.max_nodes)
    }

    /// The same pool, if it could grow to any size.
    pub fn without_limit(self) -> Self {
        Self {
            max_nodes: self.max_nodes.max(i32::MAX.into()),
            ..self
        }
    }

    /// How many pods fit when the pool is at its largest.
    pub fn most_pods(&self) -> Replicas {
        Replicas(self.max_nodes.saturating_mul(self.pods_per_node.0))
    }
}

impl Nodes {
    /// A pool in which the nodes for this many pods are already running.
    pub fn new(pool: NodePool, pods: Replicas) -> Self {
        let count = pool.nodes_for(pods);
        let running = Batch {
            last_node: count,
            ready_at: Seconds::LONG_AGO,
            removed_at: Seconds::NEVER,
        };
        Self {
            pool,
            batches: vec![running],
            curve: Curve::constant(count),
        }
    }

    /// The number of nodes, including those that are still starting.
    pub fn count(&self) -> i64 {
        self.batches.last().map_or(0, |batch| batch.last_node)
    }

    /// Removes the nodes whose scale-down delay has run out by `now`.
    pub fn advance(&mut self, now: Seconds) {
        while let Some(removed) = self.batches.pop_if(|batch| batch.removed_at <= now) {
            self.curve.set(removed.removed_at, self.count());
        }
    }

    /// Orders the nodes that this many pods need, and starts the scale-down delay of the rest.
    pub fn provide_for(&mut self, pods: Replicas, now: Seconds) {
        let needed = self.pool.nodes_for(pods);
        self.end_a_batch_at(needed, now);
        self.schedule_removal_above(needed, now);
        self.merge_ready_batches(now);
        self.curve.set(now, self.count());
    }

    /// Makes `node` the last of a batch, by splitting the batch that holds it or by ordering new nodes.
    fn end_a_batch_at(&mut self, node: i64, now: Seconds) {
        let index = self.batches.partition_point(|batch| batch.last_node < node);
        let ready_at = match self.batches.get(index) {
            Some(batch) if batch.last_node == node => return,
            Some(batch) => batch.ready_at,
            None => now + self.pool.startup,
        };
        let batch = Batch {
            last_node: node,
            ready_at,
            removed_at: Seconds::NEVER,
        };
        self.batches.insert(index, batch);
    }

    /// Keeps the first `needed` nodes. Of the rest, those already due for removal keep their earlier time.
    fn schedule_removal_above(&mut self, needed: i64, now: Seconds) {
        for batch in &mut self.batches {
            batch.removed_at = if batch.last_node <= needed {
                Seconds::NEVER
            } else {
                batch.removed_at.min(now + self.pool.scale_down_delay)
            };
        }
    }

    /// Keeps the list short: once nodes are ready, only their time of removal tells them apart.
    fn merge_ready_batches(&mut self, now: Seconds) {
        self.batches.dedup_by(|later, earlier| {
            let can_merge = later.ready_at <= now && later.removed_at == earlier.removed_at;
            if can_merge {
                earlier.last_node = later.last_node;
            }
            can_merge
        });
    }

    /// Finds room for the next pod after the first `placed`. Returns when its node is ready, and how many pods fit in
    /// all up to the end of that node's batch. If the pool is full, the time is `NEVER`.
    pub fn room_after(&self, placed: Replicas) -> (Seconds, Replicas) {
        for batch in &self.batches {
            let slots = Replicas(batch.last_node * self.pool.pods_per_node.0);
            if slots > placed {
                return (batch.ready_at, slots);
            }
        }
        (Seconds::NEVER, Replicas::MAX)
    }
}
