//! The pod that is simulated: the manifest's template, with what the scenario adds.

use super::admission::admit;
use crate::base::decode::Fault;
use crate::base::error::{ErrorKind, error};
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Milli, Seconds};
use crate::base::words;
use crate::kube::autoscaler::Spec;
use crate::kube::workload::Workload;
use crate::kube::workload::pod::{Container, MAX_CONTAINERS, PodSpec, Resource, Size};
use crate::kube::workload::quota::Allowance;
use crate::kube::workload::startup::{time_to_ready, time_to_started};
use crate::scenario::build::metrics::measured_containers;
use crate::scenario::input::draft::Draft;
use crate::scenario::input::settings::{ContainerSettings, PodSettings, Sizes};
use crate::sim::Part;

/// What a pod takes from running to Ready when nothing says more.
const DEFAULT_STARTUP: Seconds = Seconds(30);

#[derive(Debug, Clone)]
pub struct Pod {
    pub spec: PodSpec,
    /// The container that the signals `cpu` and `memory` belong to.
    pub main: Container,
    /// The manifests do not hold the autoscaler's target.
    pub is_invented: bool,
    /// Its template asks for a spread over zones.
    pub is_spread_over_zones: bool,
    /// What the tightest ResourceQuota leaves for such pods.
    pub allowance: Option<Allowance>,
    settings: PodSettings,
}

impl Pod {
    pub fn new(workload: Option<&Workload>, spec: &Spec, draft: &Draft) -> Result<Self, Fault> {
        let settings = &draft.settings.pods;
        let mut pod = match workload {
            Some(workload) => workload.pod.clone(),
            None => invented_pod(spec, draft),
        };
        add_containers(&mut pod, settings)?;
        let main_name = match &settings.main_container {
            Some(name) => name.clone(),
            None => pod.containers[0].name.clone(),
        };
        for container in pod.containers.iter_mut().chain(&mut pod.init_containers) {
            if let Some(stated) = settings.containers.get(&container.name) {
                resize(container, &stated.requests, &stated.limits);
            }
            if container.name == main_name {
                resize(container, &settings.requests, &settings.limits);
            }
        }
        let allowance = admit(&mut pod, workload)?;
        let Some(main) = running_container(&pod, &main_name).cloned() else {
            return Err(unknown_container(
                KeyPath::of("pods.mainContainer"),
                &main_name,
                &pod,
            ));
        };
        Ok(Self {
            spec: pod,
            main,
            is_invented: workload.is_none(),
            is_spread_over_zones: workload
                .is_some_and(|found| found.availability.zone_spread.is_some()),
            allowance,
            settings: settings.clone(),
        })
    }

    /// The signal with this container's load.
    pub fn signal(&self, container: &Container, resource: Resource) -> String {
        self.signal_of(&container.name, resource)
    }

    /// The same by a container's name.
    pub fn signal_of(&self, container: &str, resource: Resource) -> String {
        if container == self.main.name {
            resource.name().into()
        } else {
            format!("{}:{container}", resource.name())
        }
    }

    /// The container and resource that a signal is about, if it is about one.
    pub fn subject_of(&self, signal: &str) -> Option<(&Container, Resource)> {
        let (resource, name) = signal.split_once(':').unwrap_or((signal, &self.main.name));
        running_container(&self.spec, name).zip(Resource::named(resource))
    }

    /// What the scenario says about the container under `pods.containers`.
    pub fn profile(&self, container: &Container) -> Option<&ContainerSettings> {
        self.settings.containers.get(&container.name)
    }

    /// What the container uses with no load, if the scenario states it.
    pub fn idle(&self, container: &Container, resource: Resource) -> Option<Amount> {
        let profile = self.profile(container)?;
        let size = match resource {
            Resource::Cpu => profile.idle_cpu?,
            Resource::Memory => profile.idle_memory?,
        };
        Some(resource.unit().amount(size.0))
    }

    /// The most that the container can use: its own limit, or else the pod's.
    pub fn limit(&self, container: &Container, resource: Resource) -> Option<Milli> {
        let of_pod = self.spec.resources.limits.get(resource);
        container.limit(resource).or(of_pod)
    }

    /// The container's part in a metric of that resource. `input` is the index of its load.
    pub fn part(&self, container: &Container, resource: Resource, input: Option<usize>) -> Part {
        let unit = resource.unit();
        let idle = self.idle(container, resource).unwrap_or_default();
        let limit = self.limit(container, resource);
        let mut part = Part {
            input,
            idle,
            starting: idle,
            warming: idle,
            warmup: Seconds::ZERO,
            limit: limit.map_or(Amount::MAX, |limit| unit.amount(limit)),
        };
        if let Some(profile) = self.profile(container)
            && resource == Resource::Cpu
        {
            let or_idle = |size: Option<Size>| size.map_or(idle, |size| unit.amount(size.0));
            part.starting = or_idle(profile.startup_cpu);
            part.warming = or_idle(profile.warmup_cpu);
            part.warmup = Seconds(profile.warmup_seconds.unwrap_or(0).into());
        }
        part
    }

    /// How long the main container warms up once it is Ready.
    pub fn warmup(&self) -> Seconds {
        self.part(&self.main, Resource::Cpu, None).warmup
    }

    /// The main container's CPU request less its idle amount, if that leaves any.
    pub fn default_capacity(&self) -> Option<Amount> {
        let request = self.main.request(Resource::Cpu)?;
        let idle = self.idle(&self.main, Resource::Cpu).unwrap_or_default();
        let capacity = Resource::Cpu.unit().amount(request) - idle;
        (capacity > Amount::ZERO).then_some(capacity)
    }

    /// From running to Ready: as stated, or when the last container's probes pass.
    pub fn startup(&self) -> Seconds {
        if let Some(stated) = self.settings.startup_seconds {
            return Seconds(stated.into());
        }
        // Native sidecars start one after another, and the regular containers after the last.
        let mut start = Seconds::ZERO;
        let mut ready = Seconds::ZERO;
        for container in &self.spec.init_containers {
            if container.is_sidecar() {
                ready = ready.max(start + time_to_ready(container, self.boot(container)));
                start += time_to_started(container, self.boot(container));
            }
        }
        for container in &self.spec.containers {
            ready = ready.max(start + time_to_ready(container, self.boot(container)));
        }
        if self.settings.boot_seconds.is_none() {
            ready = ready.max(start + DEFAULT_STARTUP);
        }
        ready
    }

    /// The stated boot time is the main container's.
    fn boot(&self, container: &Container) -> Seconds {
        match self.settings.boot_seconds {
            Some(seconds) if container.name == self.main.name => Seconds(seconds.into()),
            _ => Seconds::ZERO,
        }
    }

    pub fn startup_follows_probes(&self) -> bool {
        self.settings.boot_seconds.is_some() || self.startup() > DEFAULT_STARTUP
    }

    /// The cores, and the GiB, that one pod reserves.
    pub fn size(&self) -> (f64, f64) {
        let reserved = |resource| self.spec.reserved(resource).as_f64() / 1000.0;
        (
            reserved(Resource::Cpu),
            reserved(Resource::Memory) / words::GIB,
        )
    }
}

/// For manifests without the workload: a pod of the containers that the scenario and the metrics
/// name, with the main one first.
fn invented_pod(spec: &Spec, draft: &Draft) -> PodSpec {
    let main_name = draft.settings.pods.main_container.as_ref();
    let measured = measured_containers(spec);
    // The written form keeps the user's order, where the settings are sorted by name.
    let listed = draft.written["pods"]["containers"].as_object();
    let listed = listed.into_iter().flat_map(|containers| containers.keys());
    let mut pod = PodSpec::default();
    for name in main_name.into_iter().chain(&measured).chain(listed) {
        if running_container(&pod, name).is_none() {
            pod.containers.push(empty_container(name));
        }
    }
    // A sidecar that a metric names or the scenario adds is not where the load is.
    let is_sidecar = |container: &Container| {
        container.name.ends_with("-proxy") && main_name != Some(&container.name)
    };
    pod.containers.sort_by_key(is_sidecar);
    if pod.containers.first().is_none_or(is_sidecar) {
        pod.containers.insert(0, empty_container("app"));
    }
    pod
}

/// Adds the containers that only `pods.containers` has. One without a size is taken for a typo.
fn add_containers(pod: &mut PodSpec, settings: &PodSettings) -> Result<(), Fault> {
    for (name, stated) in &settings.containers {
        let path = KeyPath::of("pods.containers").key(name);
        if stated.warmup_seconds.is_some() != stated.warmup_cpu.is_some() {
            return Err(Fault::fatal(
                path,
                error!("warmupSeconds and warmupCpu go together"),
            ));
        }
        if running_container(pod, name).is_some() {
            continue;
        }
        if stated.requests.resources().is_empty() && stated.limits.resources().is_empty() {
            return Err(unknown_container(path, name, pod));
        }
        pod.containers.push(empty_container(name));
    }
    if pod.running().count() > MAX_CONTAINERS {
        let error =
            error!("a pod has at most {MAX_CONTAINERS} containers").of_kind(ErrorKind::Limit);
        return Err(Fault::fatal(KeyPath::of("pods.containers"), error));
    }
    Ok(())
}

/// Sizes that are not stated stay as they are.
fn resize(container: &mut Container, requests: &Sizes, limits: &Sizes) {
    let resources = &mut container.resources;
    resources.requests = requests.resources().or(resources.requests);
    resources.limits = limits.resources().or(resources.limits);
}

fn running_container<'a>(pod: &'a PodSpec, name: &str) -> Option<&'a Container> {
    pod.running().find(|container| container.name == name)
}

fn empty_container(name: &str) -> Container {
    Container {
        name: name.to_owned(),
        ..Container::default()
    }
}

fn unknown_container(path: KeyPath, name: &str, pod: &PodSpec) -> Fault {
    let names = words::list(pod.running().map(|container| &container.name));
    let error = error!("the pod has no container `{name}`, only: {names}")
        .help("to add a container, give it `requests` under pods.containers");
    Fault::fatal(path, error)
}
