//! How many nodes hold pods of different sizes.
//!
//! The pods are placed in a fixed order, and a new node is begun whenever the next pod does not fit on the current
//! one. That is a placement that could really be made, so it never takes fewer nodes than the best one does. Its time
//! depends on the number of sizes, and not on the number of pods.

/// Room on a node, or what one pod takes of it. CPU and memory are in thousandths of a core and of a byte.
/// GPUs are in the parts of [`Room::gpu_parts`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Room {
    pub cpu: i64,
    pub memory: i64,
    pub gpu: i64,
    pub pods: i64,
}

/// Nodes of one size that are being filled.
pub struct Packing {
    node: Room,
    /// What is left on the last node.
    free: Room,
    pub nodes: i64,
}

/// Both a MIG slice, which is a seventh of a GPU, and a thousandth are a whole number of these.
const PARTS_OF_A_GPU: f64 = 7000.0;

impl Room {
    pub fn gpu_parts(gpus: f64) -> i64 {
        (gpus * PARTS_OF_A_GPU).round() as i64
    }

    /// How many such pods fit.
    pub fn holds(self, pod: Room) -> i64 {
        let by_cpu = self.cpu.checked_div(pod.cpu).unwrap_or(i64::MAX);
        let by_memory = self.memory.checked_div(pod.memory).unwrap_or(i64::MAX);
        let by_gpu = self.gpu.checked_div(pod.gpu).unwrap_or(i64::MAX);
        self.pods.min(by_cpu).min(by_memory).min(by_gpu)
    }

    fn less(self, pod: Room, count: i64) -> Self {
        Self {
            cpu: self.cpu - count * pod.cpu,
            memory: self.memory - count * pod.memory,
            gpu: self.gpu - count * pod.gpu,
            pods: self.pods - count,
        }
    }
}

impl Packing {
    pub fn new(node: Room) -> Self {
        Self {
            node,
            free: Room::default(),
            nodes: 0,
        }
    }

    /// One such pod must fit on an empty node.
    pub fn place(&mut self, pod: Room, count: i64) {
        let on_last_node = self.free.holds(pod).min(count);
        self.free = self.free.less(pod, on_last_node);
        let rest = count - on_last_node;
        if rest > 0 {
            let per_node = self.node.holds(pod);
            let full_nodes = (rest - 1) / per_node;
            self.nodes += full_nodes + 1;
            self.free = self.node.less(pod, rest - full_nodes * per_node);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each item is a count of pods with their CPU and memory. A node has 8 and 16, and takes 5 pods.
    fn nodes_for(pods: &[(i64, i64, i64)]) -> i64 {
        let mut packing = Packing::new(Room {
            cpu: 8,
            memory: 16,
            gpu: 0,
            pods: 5,
        });
        for &(count, cpu, memory) in pods {
            packing.place(
                Room {
                    cpu,
                    memory,
                    gpu: 0,
                    pods: 1,
                },
                count,
            );
        }
        packing.nodes
    }

    #[test]
    fn small_pods_fill_the_room_that_large_ones_leave() {
        assert_eq!(nodes_for(&[(0, 3, 1)]), 0);
        assert_eq!(nodes_for(&[(4, 3, 1), (2, 1, 1)]), 2);
        assert_eq!(nodes_for(&[(4, 3, 1), (3, 1, 1)]), 3);
    }

    #[test]
    fn a_pod_is_not_split_between_nodes() {
        // 15 cores would be less than two nodes.
        assert_eq!(nodes_for(&[(3, 5, 1)]), 3);
    }

    #[test]
    fn memory_and_the_limit_of_pods_also_fill_a_node() {
        assert_eq!(nodes_for(&[(1, 1, 12), (1, 1, 5)]), 2);
        assert_eq!(nodes_for(&[(3, 1, 1), (2, 0, 1)]), 1);
        assert_eq!(nodes_for(&[(3, 1, 1), (3, 0, 1)]), 2);
    }
}
