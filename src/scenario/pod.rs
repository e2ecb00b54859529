//! The pod that is simulated: the manifest's template, with what the scenario adds.

use super::draft::Draft;
use super::settings::{ContainerSettings, PodSettings};
use crate::base::decode::Fault;
use crate::base::error::error;
use crate::base::path::KeyPath;
use crate::base::units::{Amount, Seconds};
use crate::base::words;
use crate::kube::autoscaler::Spec;
use crate::kube::pod::{Container, MAX_CONTAINERS, PodSpec, Resource, Size};
use crate::kube::probe::time_to_ready;
use crate::kube::workload::Workload;
use crate::sim::Part;

/// What a pod takes from running to Ready when nothing says more.
const DEFAULT_STARTUP: Seconds = Seconds(30);

#[derive(Debug, Clone)]
pub struct Pod {
    pub spec: PodSpec,
    pub main: Container,
    /// The manifests do not hold the autoscaler's target.
    pub is_invented: bool,
    settings: PodSettings,
}

impl Pod {
    pub fn new(workload: Option<&Workload>, spec: &Spec, draft: &Draft) -> Result<Self, Fault> {
        let settings = &draft.settings.pods;
        let named = |name: &str| Container {
            name: name.to_owned(),
            ..Container::default()
        };
        let mut pod = workload.map_or_else(PodSpec::default, |workload| workload.pod.clone());
        if workload.is_none() {
            let listed = draft.written["pods"]["containers"]
                .as_object()
                .into_iter()
                .flat_map(|map| map.keys().cloned());
            for name in settings
                .main_container
                .iter()
                .cloned()
                .chain(super::metrics::measured_containers(spec))
                .chain(listed)
            {
                if pod.running().all(|own| own.name != name) {
                    pod.containers.push(named(&name));
                }
            }
            // A sidecar that a metric names or the scenario adds is not where the load is.
            let is_sidecar = |own: &Container| {
                own.name.ends_with("-proxy") && settings.main_container.as_ref() != Some(&own.name)
            };
            pod.containers.sort_by_key(is_sidecar);
            if pod.containers.first().is_none_or(is_sidecar) {
                pod.containers.insert(0, named("app"));
            }
        }
        let unknown = |path, name: &str, pod: &PodSpec| {
            let error = error!(
                "the pod has no container `{name}`, only: {}",
                words::list(pod.running().map(|own| &own.name))
            );
            Fault::fatal(
                path,
                error.help("to add a container, give it `requests` under pods.containers"),
            )
        };
        for (name, own) in &settings.containers {
            let path = KeyPath::of("pods.containers").key(name);
            if own.warmup_seconds.is_some() != own.warmup_cpu.is_some() {
                return Err(Fault::fatal(
                    path,
                    error!("warmupSeconds and warmupCpu go together"),
                ));
            }
            if pod.running().all(|own| own.name != *name) {
                if own
                    .requests
                    .resources()
                    .or(own.limits.resources())
                    .is_empty()
                {
                    return Err(unknown(path, name, &pod));
                }
                pod.containers.push(named(name));
            }
        }
        if pod.running().count() > MAX_CONTAINERS {
            return Err(Fault::fatal(
                KeyPath::of("pods.containers"),
                error!("a pod has at most {MAX_CONTAINERS} containers"),
            ));
        }
        let main_name = settings
            .main_container
            .clone()
            .unwrap_or_else(|| pod.containers[0].name.clone());
        for container in pod.containers.iter_mut().chain(&mut pod.init_containers) {
            let own = settings
                .containers
                .get(&container.name)
                .map(|own| (&own.requests, &own.limits));
            let of_main =
                (container.name == main_name).then_some((&settings.requests, &settings.limits));
            for (requests, limits) in own.into_iter().chain(of_main) {
                container.resources.requests =
                    requests.resources().or(container.resources.requests);
                container.resources.limits = limits.resources().or(container.resources.limits);
            }
        }
        for (container, resource) in pod
            .running()
            .flat_map(|own| Resource::BOTH.map(|resource| (own, resource)))
        {
            if let Some((request, limit)) = container
                .request(resource)
                .zip(container.limit(resource))
                .filter(|own| own.0 > own.1)
            {
                let [request, limit] = [request, limit].map(|milli| resource.show(milli));
                let error = error!(
                    "the container `{}` requests {request} of {}, above its limit of {limit}",
                    container.name,
                    resource.name()
                );
                return Err(Fault::fatal(
                    KeyPath::default(),
                    error.help(
                        "the API server refuses such a pod: raise the limit, or lower the request",
                    ),
                ));
            }
        }
        let main = pod.running().find(|own| own.name == main_name).cloned();
        let main =
            main.ok_or_else(|| unknown(KeyPath::of("pods.mainContainer"), &main_name, &pod))?;
        Ok(Self {
            spec: pod,
            main,
            is_invented: workload.is_none(),
            settings: settings.clone(),
        })
    }

    /// The signal with this container's load.
    pub fn signal(&self, container: &Container, resource: Resource) -> String {
        if container.name == self.main.name {
            resource.name().into()
        } else {
            format!("{}:{}", resource.name(), container.name)
        }
    }

    /// The container and resource that a signal is about, if it is about one.
    pub fn subject_of(&self, signal: &str) -> Option<(&Container, Resource)> {
        let (resource, name) = signal.split_once(':').unwrap_or((signal, &self.main.name));
        self.spec
            .running()
            .find(|own| own.name == name)
            .zip(Resource::named(resource))
    }

    pub fn profile(&self, container: &Container) -> Option<&ContainerSettings> {
        self.settings.containers.get(&container.name)
    }

    /// None if the scenario does not state it.
    pub fn idle(&self, container: &Container, resource: Resource) -> Option<Amount> {
        let profile = self.profile(container)?;
        let size = if resource == Resource::Cpu {
            profile.idle_cpu
        } else {
            profile.idle_memory
        };
        size.map(|size| resource.unit().amount(size.0))
    }

    pub fn part(&self, container: &Container, resource: Resource, input: Option<usize>) -> Part {
        let idle = self.idle(container, resource).unwrap_or_default();
        let profile = self
            .profile(container)
            .filter(|_| resource == Resource::Cpu);
        let or_idle = |size: Option<Size>| size.map_or(idle, |size| resource.unit().amount(size.0));
        Part {
            input,
            idle,
            starting: or_idle(profile.and_then(|own| own.startup_cpu)),
            warming: or_idle(profile.and_then(|own| own.warmup_cpu)),
            warmup: Seconds(
                profile
                    .and_then(|own| own.warmup_seconds)
                    .unwrap_or(0)
                    .into(),
            ),
            limit: container
                .limit(resource)
                .map_or(Amount::MAX, |limit| resource.unit().amount(limit)),
        }
    }

    /// The main container's CPU request less its idle amount, if that leaves any.
    pub fn default_capacity(&self) -> Option<Amount> {
        let request = Resource::Cpu
            .unit()
            .amount(self.main.request(Resource::Cpu)?);
        Some(request - self.idle(&self.main, Resource::Cpu).unwrap_or_default())
            .filter(|left| *left > Amount::ZERO)
    }

    /// From running to Ready: as stated, or when the last container's probes pass.
    pub fn startup(&self) -> Seconds {
        let boot = self.settings.boot_seconds.map(|boot| Seconds(boot.into()));
        let boot_of = |own: &Container| {
            boot.filter(|_| own.name == self.main.name)
                .unwrap_or_default()
        };
        let floor = if boot.is_some() {
            Seconds::ZERO
        } else {
            DEFAULT_STARTUP
        };
        let derived = || {
            self.spec
                .running()
                .map(|own| time_to_ready(own, boot_of(own)))
                .fold(floor, Seconds::max)
        };
        self.settings
            .startup_seconds
            .map_or_else(derived, |stated| Seconds(stated.into()))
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
