"""Made-up histories of workloads, as cAdvisor and kube-state-metrics would report them."""

import csv
import math
import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import accumulate

import yaml

START = 1_767_571_200
LONG_AGO, NEVER = -100_000, 10**9
CPU, MEMORY = "container_cpu_usage_seconds_total", "container_memory_working_set_bytes"


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def elapsed(date):
    return datetime.fromisoformat(str(date)).timestamp() - START


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def suffix(rng):
    return "".join(rng.choices("bcdfghjklmnpqrstvwxz2456789", k=5))


def manifest(folder, namespace, kind="Deployment", keda=None):
    """Writes the workload `web` with an HPA on CPU, or with a ScaledObject of this spec."""
    metadata = {"name": "web"} | ({"namespace": namespace} if namespace else {})
    container = {"name": "app", "resources": {"requests": {"cpu": "1", "memory": "1Gi"}}}
    workload = {"apiVersion": "apps/v1", "kind": kind, "spec": {"template": {"spec": {"containers": [container]}}}}
    target = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": kind, "name": "web"}}
    cpu = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 20}}}
    hpa = target | {"minReplicas": 2, "maxReplicas": 30, "metrics": [cpu]}
    autoscaler = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "spec": hpa}
    if keda:
        autoscaler = {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "spec": target | keda}
    path = folder / "web.yaml"
    path.write_text(yaml.safe_dump_all(item | {"metadata": metadata} for item in (workload, autoscaler)))
    return path


class History:
    def __init__(self):
        self.lines = defaultdict(list)

    def add(self, metric, labels, samples):
        name = metric + "{" + ",".join(f'{key}="{value}"' for key, value in labels.items()) + "}"
        self.lines[metric] += [f"{name} {value} {START + time}\n" for time, value in samples]

    def text(self):
        return "".join(line for lines in self.lines.values() for line in lines) + "# EOF\n"


@dataclass
class Pod:
    name: str
    created: int
    started: int
    ready: int
    deleted: int = NEVER


@dataclass
class Service:
    """Six hours of `web`, which follows its load, is deployed twice, and loses its metrics once."""

    namespace: str
    scrape: int
    has_state: bool = True
    warmup: int = 200
    has_sidecar: bool = False
    is_steady: bool = False

    END, DEPLOYS, OUTAGE = 21_600, (7_000, 16_000), range(12_000, 12_600)
    PENDING, STARTUP, STARTUP_CPU, WARMUP_CPU, IDLE_CPU = 25, 100, 1.6, 0.7, 0.04

    @staticmethod
    def load(time):
        surge = 3 * math.exp(-(((time - 10_500) / 500) ** 2))
        return 4 + 2 * math.sin(time / 1100) + 0.1 * math.sin(time / 70) + surge

    def pods(self, rng):
        revisions = iter(["7d9c6b5f4", "5b8f9d6c7", "64f7c8d9bb"])
        revision = next(revisions)
        pods = [Pod(f"web-{revision}-{suffix(rng)}", LONG_AGO, LONG_AGO, LONG_AGO) for _ in range(8)]
        for time in range(0, 0 if self.is_steady else self.END, 20):
            if time in self.DEPLOYS:
                revision = next(revisions)
            wanted = math.ceil(max(self.load(time - back) for back in range(0, 300, 60)) / 0.5)
            old = [pod for pod in pods if pod.deleted == NEVER and revision not in pod.name]
            new = [pod for pod in pods if pod.deleted == NEVER and revision in pod.name]
            for pod in new[wanted:] + old[max(0, wanted - sum(pod.ready <= time for pod in new)) :]:
                pod.deleted = time
            for _ in range(min(wanted - len(new), wanted + 3 - len(old) - len(new))):
                started = time + self.PENDING + rng.randint(-3, 3)
                ready = started + self.STARTUP + rng.randint(-10, 10)
                pods.append(Pod(f"web-{revision}-{suffix(rng)}", time, started, ready))
        return pods

    def record(self, history):
        rng = random.Random(self.namespace)
        pods = self.pods(rng)
        ready = [sum(pod.ready <= time < pod.deleted for pod in pods) for time in range(self.END)]
        shares = [self.load(time) / ready[time] for time in range(self.END)]
        for pod in pods:
            self.record_containers(history, pod, shares, rng)
        if self.has_state:
            self.record_state(history, pods, ready)
        return self

    def record_containers(self, history, pod, shares, rng):
        """Each node is scraped at its own moments, and no two pods are equally busy."""
        life = range(max(0, pod.started), min(self.END, pod.deleted))
        phase, busyness = rng.randrange(self.scrape), rng.uniform(0.96, 1.04)
        scrapes = [time + rng.randint(-2, 2) for time in range(phase, self.END, self.scrape)]
        scrapes = [time for time in scrapes if time in life]

        def app(time):
            if time < pod.ready:
                return self.STARTUP_CPU
            base = self.WARMUP_CPU if time < pod.ready + self.warmup else self.IDLE_CPU
            return base + shares[time] * busyness * rng.uniform(0.7, 1.3)

        containers = {"app": app}
        if self.has_sidecar:
            containers["mesh"] = lambda time: 0.1 * shares[time] * (time >= pod.ready) + 0.001
        for container, cores in containers.items():
            labels = {"namespace": self.namespace, "pod": pod.name, "container": container}
            used = [0, *accumulate(map(cores, life))]
            history.add(CPU, labels, [(time, used[time - life.start]) for time in scrapes])
            history.add("container_start_time_seconds", labels, [(time, START + pod.started) for time in scrapes])

    def record_state(self, history, pods, ready):
        scrapes = range(11, self.END, self.scrape)
        for pod in pods:
            labels = {"namespace": self.namespace, "pod": pod.name}
            seen = [time for time in scrapes if pod.created <= time < pod.deleted]
            history.add("kube_pod_created", labels, [(time, START + pod.created) for time in seen])
            conditions = [(time, int(time >= pod.ready)) for time in seen]
            history.add("kube_pod_status_ready", labels | {"condition": "true"}, conditions)
            if self.has_sidecar:
                request = labels | {"container": "mesh", "resource": "cpu"}
                history.add("kube_pod_container_resource_requests", request, [(time, 0.15) for time in seen])
        labels = {"namespace": self.namespace, "deployment": "web"}
        for metric in "kube_deployment_spec_replicas", "kube_deployment_status_replicas_ready":
            history.add(metric, labels, [(time, ready[time]) for time in scrapes])
        labels = {"namespace": self.namespace, "horizontalpodautoscaler": "web"}
        labels |= {"condition": "ScalingActive", "status": "false"}
        failing = [(time, int(time in self.OUTAGE)) for time in scrapes]
        history.add("kube_horizontalpodautoscaler_status_condition", labels, failing)
