"""The pods and readings of one scenario, pod by pod, as model.md and disruptions.md in docs/concepts define them."""

import bisect
import csv
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from control_plane import Object

LONG_AGO = -86_400
SUFFIXES: dict[str, int | Decimal] = {"": 1, "m": Decimal("0.001"), "k": 10**3, "M": 10**6, "G": 10**9}
SUFFIXES |= {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30}
UNITS_PER_ONE = {"cpu": 1000, "memory": 1}


def units(quantity: object, per_one: int) -> int:
    match = re.fullmatch(r"([0-9.]+)(\D*)", str(quantity))
    if match is None:
        raise ValueError(f"not a quantity: {quantity}")
    return math.ceil(Decimal(match[1]) * SUFFIXES[match[2]] * per_one)


@dataclass
class Pod:
    name: str
    created: int
    started: int
    ready: int
    epoch: int
    """Wall-clock second that stands for elapsed time 0 in this pod's timestamps."""
    revision: int = 0
    deleted: float = math.inf
    """Half a second early where that comes before the reading of its instant."""
    lost: float = math.inf
    evicted: float = math.inf

    def is_ready(self, at: float) -> bool:
        return self.ready <= min(at, self.deleted + 0.5) and at < self.lost


class Workload:
    def __init__(self, scenario: Object, pod_spec: Object, trace: Path, epoch: int) -> None:
        self.profile = scenario.get("pods", {})
        self.pipeline = scenario["metrics"]
        sidecars = [c for c in pod_spec.get("initContainers", []) if c.get("restartPolicy")]
        self.containers = pod_spec["containers"] + sidecars
        self.samples = list(csv.DictReader(trace.read_text().splitlines()))
        self.times = [int(sample["time"]) for sample in self.samples]
        self.history = [
            Pod(f"pod-{i}", LONG_AGO, LONG_AGO, LONG_AGO + 60, epoch) for i in range(scenario["initialReplicas"])
        ]
        self.pods = list(self.history)

    def scale(self, replicas: int, moment: float, epoch: int, revision: int = 0) -> None:
        """Does a ReplicaSet's work: Pending pods go first, then unready ones, and the newest of each kind."""
        now = math.ceil(moment)
        newest_first = [pod for pod in reversed(self.pods) if pod.revision == revision]
        in_order = sorted(newest_first, key=lambda pod: (pod.started <= now, pod.is_ready(now)))
        for pod in in_order[: max(0, len(in_order) - replicas)]:
            self.remove(pod, moment)
        started = now + self.profile.get("pendingSeconds", 0)
        ready = started + self.profile.get("startupSeconds", 0)
        for _ in range(replicas - len(in_order)):
            self.pods.append(Pod(f"pod-{len(self.history)}", now, started, ready, epoch, revision))
            self.history.append(self.pods[-1])

    def remove(self, pod: Pod, moment: float) -> None:
        pod.deleted = moment
        self.pods.remove(pod)

    def lose(self, loss: Object, now: int) -> None:
        ready = [pod for pod in self.pods if pod.is_ready(now)]
        for pod in ready[: loss.get("pods") or math.ceil(loss["share"] * len(ready))]:
            pod.lost, pod.evicted = now, now + loss.get("replacedAfterSeconds", 0)

    def terminating(self, at: int) -> list[Pod]:
        grace = self.profile.get("terminatingSeconds", 0)
        gone = [pod for pod in self.history if pod.deleted <= at and pod.lost == math.inf]
        return [pod for pod in gone if pod.started <= math.ceil(pod.deleted) and at < math.ceil(pod.deleted) + grace]

    def is_out(self, metric: str, now: int) -> bool:
        return any(
            outage["metric"] == metric and outage["fromSeconds"] <= now < outage["toSeconds"]
            for outage in self.pipeline.get("outages", [])
        )

    def reading(self, now: int) -> "Reading":
        interval = self.pipeline["intervalSeconds"]
        taken = max(0, (now - self.pipeline["delaySeconds"]) // interval * interval)
        return Reading(self, taken, interval)


class Reading:
    """What the metrics APIs saw at the moment `taken`."""

    def __init__(self, workload: Workload, taken: int, window: int) -> None:
        self.workload, self.taken, self.window = workload, taken, window
        self.sample = workload.samples[bisect.bisect_right(workload.times, taken) - 1]
        self.serving = sum(pod.created < taken <= pod.deleted and pod.is_ready(taken) for pod in workload.history)
        self.pods = [pod for pod in workload.pods if pod.started + window <= taken < pod.lost]

    def total(self, column: str, per_one: int = 1000) -> int:
        return units(self.sample.get(column, 0), per_one)

    def share(self, column: str, serves: bool, per_one: int = 1000) -> int:
        return -(-self.total(column, per_one) // self.serving) if serves and self.serving else 0

    def usage(self, container: Object, resource: str, pod: Pod) -> int:
        per_one, serves = UNITS_PER_ONE[resource], pod.ready <= self.taken
        profile = self.workload.profile.get("containers", {}).get(container["name"], {})
        base = profile.get(f"idle{resource.title()}", 0)
        if resource == "cpu" and not serves:
            base = profile.get("startupCpu", base)
        elif resource == "cpu" and self.taken < pod.ready + profile.get("warmupSeconds", 0):
            base = profile["warmupCpu"]
        is_main = container is self.workload.containers[0]
        column = resource if is_main else f"{resource}:{container['name']}"
        wanted = units(base, per_one) + self.share(column, serves, per_one)
        limit = container.get("resources", {}).get("limits", {}).get(resource)
        return wanted if limit is None else min(wanted, units(limit, per_one))
