//! A pool of equal nodes that grows when pods do not fit, and shrinks when nodes stand empty.
//!
//! Pods fill the nodes in order. The newest pods go first, so it is always the last nodes that empty.

use super::timeline::Curve;
use crate::base::units::{Replicas, Seconds};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NodePool {
    pub pods_per_node: Replicas,
    /// Room for this many more pods is kept free.
    pub spare_pods: Replicas,
    pub min_nodes: i64,
    pub max_nodes: i64,
    pub startup: Seconds,
    pub scale_down_delay: Seconds,
}

/// The nodes above the layer below, up to and including number `top`.
#[derive(Debug, Clone, Copy)]
struct Layer {
    top: i64,
    ready: Seconds,
    /// NEVER while they are needed.
    leaves: Seconds,
}

pub struct Nodes {
    pool: NodePool,
    layers: Vec<Layer>,
    pub curve: Curve,
}

impl NodePool {
    pub fn nodes_for(&self, pods: Replicas) -> i64 {
        (((pods + self.spare_pods).0 as u64).div_ceil(self.pods_per_node.0 as u64) as i64)
            .clamp(self.min_nodes, self.max_nodes)
    }

    pub fn most_pods(&self) -> Replicas {
        Replicas(self.max_nodes.saturating_mul(self.pods_per_node.0))
    }
}

impl Nodes {
    pub fn new(pool: NodePool, pods: Replicas) -> Self {
        let top = pool.nodes_for(pods);
        let layers = vec![Layer {
            top,
            ready: Seconds::LONG_AGO,
            leaves: Seconds::NEVER,
        }];
        Self {
            pool,
            layers,
            curve: Curve::constant(top),
        }
    }

    /// Starting nodes included.
    pub fn count(&self) -> i64 {
        self.layers.last().map_or(0, |layer| layer.top)
    }

    pub fn advance(&mut self, now: Seconds) {
        while let Some(gone) = self.layers.pop_if(|layer| layer.leaves <= now) {
            self.curve.set(gone.leaves, self.count());
        }
    }

    /// Orders the nodes that this many pods need, and starts the clock on the rest.
    pub fn provide_for(&mut self, pods: Replicas, now: Seconds) {
        let needed = self.pool.nodes_for(pods);
        let edge = self.layers.partition_point(|layer| layer.top < needed);
        let ready = self
            .layers
            .get(edge)
            .map_or(now + self.pool.startup, |layer| layer.ready);
        if self
            .layers
            .get(edge)
            .is_none_or(|layer| layer.top != needed)
        {
            self.layers.insert(
                edge,
                Layer {
                    top: needed,
                    ready,
                    leaves: Seconds::NEVER,
                },
            );
        }
        for layer in &mut self.layers {
            layer.leaves = if layer.top <= needed {
                Seconds::NEVER
            } else {
                layer.leaves.min(now + self.pool.scale_down_delay)
            };
        }
        self.layers.dedup_by(|upper, lower| {
            let are_alike = upper.ready <= now && upper.leaves == lower.leaves;
            lower.top = if are_alike { upper.top } else { lower.top };
            are_alike
        });
        self.curve.set(now, self.count());
    }

    /// When the pod after the first `placed` has a node, and the last pod for which that time is the same.
    pub fn room_after(&self, placed: Replicas) -> (Seconds, Replicas) {
        let rooms = self
            .layers
            .iter()
            .map(|layer| (layer.ready, Replicas(layer.top * self.pool.pods_per_node.0)));
        rooms
            .into_iter()
            .find(|&(_, last)| last > placed)
            .unwrap_or((Seconds::NEVER, Replicas::MAX))
    }
}
