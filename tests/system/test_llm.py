"""`trace fetch` on LLM servers. In each namespace, 2 pods get 3 requests a second apiece, of 4 s each."""

import json

import pytest
import yaml
from cluster import CPU, START, History, elapsed, iso, manifest, rows

END, BURST = 3600, range(1500, 2100)
SERVERS = {
    "vllm": ("vllm:num_requests_waiting", "vllm:num_requests_running", "vllm:request_inference_time_seconds"),
    "sglang": ("sglang:num_queue_reqs", "sglang:num_running_reqs", "sglang:e2e_request_latency_seconds"),
    "tgi": ("tgi_queue_size", "tgi_batch_current_size", "tgi_request_inference_duration"),
}


def pod_history():
    """In the burst a pod gets 5 requests a second, and its 16 slots finish only 4."""
    arrived = finished = 0
    for time in range(END):
        yield time, arrived, finished
        arrived += 5 if time in BURST else 3
        finished = min(arrived, finished + 4)


def history():
    found = History()
    counts = list(pod_history())[::15]
    for namespace, (waiting, running, histogram) in SERVERS.items():
        for pod in "web-7d9c6b5f4-bcdfg", "web-7d9c6b5f4-hjklm":
            labels = {"namespace": namespace, "pod": pod}
            series = {
                waiting: lambda arrived, finished: arrived - finished,
                running: lambda arrived, finished: 16 if arrived > finished else 12,
                f"{histogram}_count": lambda _, finished: finished,
                f"{histogram}_sum": lambda _, finished: 4 * finished,
            }
            if namespace == "sglang":
                series[f"{histogram}_sum"] = lambda _, finished: 7 * finished
                series["sglang:queue_time_seconds_sum"] = lambda _, finished: 3 * finished
            if namespace == "tgi":
                series["tgi_request_count"] = lambda arrived, _: arrived
            for name, value in series.items():
                found.add(name, labels, [(time, value(*rest)) for time, *rest in counts])
            found.add(CPU, labels | {"container": "app"}, [(time, 0.3 * time) for time, *_ in counts])
    return found.text()


@pytest.fixture(scope="module")
def server(prometheus):
    return prometheus(history())


@pytest.mark.parametrize("namespace", SERVERS)
def test_a_fetch_gives_the_arrivals_and_a_scenario_with_serving(hpasim, server, tmp_path, namespace):
    metadata = {"serverAddress": server, "query": f"sum({SERVERS[namespace][0]})", "threshold": "5"}
    keda = {"minReplicaCount": 2, "triggers": [{"type": "prometheus", "metadata": metadata}]}
    span = ["--from", iso(START + 300), "--to", iso(START + 3300)]
    hpasim("trace", "fetch", "--prometheus", server, *span, "-f", manifest(tmp_path, namespace, keda=keda), "-o", "o")

    assert yaml.safe_load((tmp_path / "o/scenario.yaml").read_text())["serving"] == {"serviceSeconds": 4, "workers": 16}
    arrivals = {elapsed(row["time"]): float(row["arrivals"]) for row in rows(tmp_path / "o/trace.csv")}
    assert [arrivals[time] for time in (900, 1800, 2400)] == pytest.approx([6, 10, 6], rel=0.02)
    summary = json.loads(hpasim("run", "o", "--json").stdout)
    assert "pods-feed" in [note["code"] for note in summary["notes"]]
