//! A node pool that several services share.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::packing::{Packing, Room};
use crate::base::error::{Result, error};
use crate::base::units::{Replicas, Seconds};
use crate::kube::workload::pod::Resource;
use crate::scenario::Scenario;
use crate::scenario::input::settings::NodeSettings;
use crate::sim::{Curve, NodePool, Nodes, Timeline};

pub struct SharedPool {
    pub name: String,
    /// Its `pods_per_node` is one member's, and is not used.
    settings: NodePool,
    node: Room,
    /// The largest pods come first.
    members: Vec<Member>,
}

struct Member {
    /// Its place among the plan's services.
    service: usize,
    pod: Room,
}

/// One service's description of its pool.
struct Description<'a> {
    index: usize,
    name: &'a str,
    scenario: &'a Scenario,
    written: &'a NodeSettings,
    settings: NodePool,
}

impl SharedPool {
    /// The pools that more than one service names. Each service is a name and a scenario.
    pub fn all<'a>(services: impl Iterator<Item = (&'a str, &'a Scenario)>) -> Result<Vec<Self>> {
        let mut by_name: BTreeMap<&str, Vec<Description<'_>>> = BTreeMap::new();
        for (index, (service, scenario)) in services.enumerate() {
            if let Some(written) = &scenario.settings().nodes
                && let Some(name) = &written.pool
                && let Some(settings) = scenario.model.workload.nodes
            {
                let description = Description {
                    index,
                    name: service,
                    scenario,
                    written,
                    settings,
                };
                by_name.entry(name).or_default().push(description);
            }
        }
        by_name
            .into_iter()
            .filter(|(_, descriptions)| descriptions.len() > 1)
            .map(|(name, descriptions)| Self::new(name, &descriptions))
            .collect()
    }

    fn new(name: &str, descriptions: &[Description<'_>]) -> Result<Self> {
        let first = &descriptions[0];
        for other in &descriptions[1..] {
            first.check_agrees_with(other, name)?;
        }
        let node = first.node();
        let mut members: Vec<Member> = descriptions.iter().map(Description::member).collect();
        members.sort_by_key(|member| (node.holds(member.pod), Reverse(member.pod)));
        Ok(Self {
            name: name.to_owned(),
            settings: first.settings,
            node,
            members,
        })
    }

    pub fn max_nodes(&self) -> i64 {
        self.settings.max_nodes
    }

    /// The places of its members among the plan's services.
    pub fn services(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.service)
    }

    /// The nodes that are needed when each service has that many pods, even if maxNodes allows fewer.
    pub fn nodes_for(&self, pods_of: impl Fn(usize) -> i64) -> i64 {
        let mut packing = Packing::new(self.node);
        packing.place(self.members[0].pod, self.settings.spare_pods.0);
        for member in &self.members {
            packing.place(member.pod, pods_of(member.service));
        }
        packing.nodes.max(self.settings.min_nodes)
    }

    /// The nodes that are needed over time, with those that await their removal. `timelines` has one for each service.
    pub fn nodes_over_time(&self, timelines: &[Timeline], end: Seconds) -> Curve {
        let mut changes = Vec::new();
        for service in self.services() {
            for &(time, count) in &timelines[service].pods.0 {
                changes.push((time, service, count));
            }
        }
        changes.sort_by_key(|&(time, ..)| time);

        // The packing is done here, so the simulator's pool is asked for whole nodes.
        let whole_nodes = NodePool {
            pods_per_node: Replicas(1),
            spare_pods: Replicas::ZERO,
            max_nodes: i64::MAX,
            ..self.settings
        };
        let mut nodes = Nodes::new(whole_nodes, Replicas::ZERO);
        let mut pods = vec![0; timelines.len()];
        for simultaneous in changes.chunk_by(|(a, ..), (b, ..)| a == b) {
            let (now, ..) = simultaneous[0];
            for &(_, service, count) in simultaneous {
                pods[service] = count;
            }
            nodes.advance(now);
            nodes.provide_for(Replicas(self.nodes_for(|service| pods[service])), now);
        }
        nodes.advance(end);
        nodes.curve
    }

    /// Each member with its share of the pool, going by the room that its pods take.
    pub fn shares(&self, pods_of: impl Fn(usize) -> i64) -> Vec<(usize, f64)> {
        let room =
            |member: &Member| pods_of(member.service) as f64 / self.node.holds(member.pod) as f64;
        let all: f64 = self.members.iter().map(room).sum();
        let share = |member| {
            if all > 0.0 {
                room(member) / all
            } else {
                1.0 / self.members.len() as f64
            }
        };
        self.members
            .iter()
            .map(|member| (member.service, share(member)))
            .collect()
    }
}

impl Description<'_> {
    /// A resource whose size on a node is not given does not run out.
    fn node(&self) -> Room {
        let allocatable = self.written.allocatable.resources();
        let offered = |resource| allocatable.get(resource).map_or(i64::MAX, |size| size.0);
        Room {
            cpu: offered(Resource::Cpu),
            memory: offered(Resource::Memory),
            gpu: self
                .written
                .allocatable
                .gpus()
                .map_or(i64::MAX, Room::gpu_parts),
            pods: self.written.max_pods().into(),
        }
    }

    fn member(&self) -> Member {
        let allocatable = self.written.allocatable.resources();
        let spec = &self.scenario.pod.spec;
        let taken = |resource| {
            allocatable
                .get(resource)
                .map_or(0, |_| spec.reserved(resource).0)
        };
        let pod = Room {
            cpu: taken(Resource::Cpu),
            memory: taken(Resource::Memory),
            gpu: self
                .written
                .allocatable
                .gpus()
                .map_or(0, |_| Room::gpu_parts(spec.gpus())),
            pods: 1,
        };
        Member {
            service: self.index,
            pod,
        }
    }

    /// Each key under `nodes`, with its value or its default.
    fn values(&self) -> [(&'static str, i64); 9] {
        let node = self.node();
        [
            ("allocatable.cpu", node.cpu),
            ("allocatable.memory", node.memory),
            ("allocatable.gpu", node.gpu),
            ("maxPods", node.pods),
            ("sparePods", self.settings.spare_pods.0),
            ("startupSeconds", self.settings.startup.0),
            ("minNodes", self.settings.min_nodes),
            ("maxNodes", self.settings.max_nodes),
            ("scaleDownDelaySeconds", self.settings.scale_down_delay.0),
        ]
    }

    fn show(&self, key: &str, value: i64) -> String {
        if key == "allocatable.gpu" {
            let gpus = self.written.allocatable.gpus();
            return gpus.map_or("not given".into(), |gpus| gpus.to_string());
        }
        let Some(resource) = key.strip_prefix("allocatable.").and_then(Resource::named) else {
            return value.to_string();
        };
        match self.written.allocatable.resources().get(resource) {
            Some(size) => resource.show(size),
            None => "not given".into(),
        }
    }

    fn check_agrees_with(&self, other: &Self, pool: &str) -> Result<()> {
        for ((key, value), (_, other_value)) in self.values().into_iter().zip(other.values()) {
            if value != other_value {
                let error = error!(
                    "nodes.{key} of the pool `{pool}` is {} in {}, but {} in {}",
                    self.show(key, value),
                    self.name,
                    other.show(key, other_value),
                    other.name,
                );
                return Err(error.help(
                    "describe a shared pool alike in every scenario, or give different pools \
                     different names in nodes.pool",
                ));
            }
        }
        Ok(())
    }
}
