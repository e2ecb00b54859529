"""`trace fetch` on a workload whose containers keep restarting, and on a trigger that is not demand."""

import pytest
import yaml
from cluster import CPU, START, History, iso, manifest, rows

END, SCRAPE, PENDING, STARTUP = 7200, 15, 15, 45
# Each new pod's container starts four times, twice within a few minutes of the first.
STARTS = (0, 120, 240, 900)
CREATED = range(1200, 5400, 700)
OOM_KILLED = CREATED[0]


def record_pod(history, name, created, starts):
    pod = {"namespace": "prod", "pod": name}
    labels = pod | {"container": "app"}
    seen = range(max(0, created), END, SCRAPE)
    for run, (start, end) in enumerate(zip(starts, [*starts[1:], END], strict=True)):
        times = [time for time in seen if start < time < end]
        history.add(CPU, labels | {"id": run}, [(time, 0.5 * (time - start)) for time in times])
        history.add("container_start_time_seconds", labels | {"id": run}, [(time, START + start) for time in times])
    restarts = [(time, sum(start <= time for start in starts[1:])) for time in seen]
    history.add("kube_pod_container_status_restarts_total", labels, restarts)
    reason = {"reason": "OOMKilled" if created == OOM_KILLED else "Error"}
    reasons = [(time, 1) for time, count in restarts if count]
    history.add("kube_pod_container_status_last_terminated_reason", labels | reason, reasons)
    history.add("kube_pod_created", pod, [(time, START + created) for time in seen])
    ready = [(time, int(time >= starts[count] + STARTUP)) for time, count in restarts]
    history.add("kube_pod_status_ready", pod | {"condition": "true"}, ready)


@pytest.fixture(scope="module")
def server(prometheus):
    history = History()
    record_pod(history, "web-7d9c6b5f4-zzzzz", -90_000, [-90_000])
    for created, letter in zip(CREATED, "bcdfgh", strict=True):
        starts = [created + PENDING + offset for offset in STARTS]
        record_pod(history, f"web-7d9c6b5f4-{letter * 5}", created, starts)
    history.add("requests_waiting", {"namespace": "prod"}, [(time, 3) for time in range(0, END, SCRAPE)])
    return prometheus(history.text())


@pytest.fixture
def fetch(hpasim, server, tmp_path):
    def run(keda=None):
        span = ["--from", iso(START + 600), "--to", iso(START + END - 120)]
        file = manifest(tmp_path, "prod", keda=keda)
        return hpasim("trace", "fetch", "--prometheus", server, *span, "-f", file, "-o", "o")

    return run


def test_restarts_reach_the_trace_and_do_not_pass_for_time_pending(hpasim, fetch, tmp_path):
    assert "18 restarts, with 3 OOM kills" in fetch().stderr
    last = rows(tmp_path / "o/trace.csv")[-1]
    assert (last["actual_restarts"], last["actual_oom_kills"]) == ("18", "3")
    pods = yaml.safe_load((tmp_path / "o/scenario.yaml").read_text())["pods"]
    assert pods["pendingSeconds"] == PENDING
    assert hpasim("run", "o").stdout.startswith("The recording shows an outage")


def test_a_recorded_queue_is_said_not_to_be_demand(fetch):
    metadata = {"serverAddress": "http://prometheus.invalid", "query": "sum(requests_waiting)", "threshold": "5"}
    done = fetch({"triggers": [{"type": "prometheus", "name": "load", "metadata": metadata}]})
    assert "`load` looks like a queue's length, which is not demand" in done.stderr
