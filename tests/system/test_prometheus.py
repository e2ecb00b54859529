"""`trace fetch` against a real Prometheus, over TLS with a private CA, on loopback."""

import itertools
import json
import math
import subprocess

import pytest
import yaml
from cluster import START, iso, rows

SCRAPE, SAMPLES = 30, 1440
IDLE_CPU, IDLE_MEMORY = 0.05, 200 << 20


def load(index):
    return 2 + 1.5 * math.sin(index / 110)


def replicas(index):
    return math.ceil(load(index) / 0.35)


def history():
    """Twelve hours of the Deployment `catalog`, whose pods come and go, beside look-alikes that must be left out."""
    series, serial, pods = {}, itertools.count(), []

    def add(name, labels, index, value):
        text = ",".join(f'{key}="{own}"' for key, own in labels.items())
        series.setdefault(f"{name}{{{text}}}", []).append((START + index * SCRAPE, value))

    for index in range(SAMPLES):
        del pods[replicas(index) :]
        pods += [[f"catalog-5d4f8c7b9-{next(serial):05}", 0] for _ in range(replicas(index) - len(pods))]
        for pod in pods:
            # The empty container is the pod's own total.
            for container in ("app", ""):
                labels = {"namespace": "shop", "pod": pod[0], "container": container}
                add("container_cpu_usage_seconds_total", labels, index, pod[1])
                add("container_memory_working_set_bytes", labels, index, IDLE_MEMORY)
            pod[1] += SCRAPE * (IDLE_CPU + load(index) / len(pods))
        for namespace, pod in [("shop", "catalog-api-5d4f8c7b9-x2k9p"), ("test", "catalog-5d4f8c7b9-x2k9p")]:
            add(
                "container_cpu_usage_seconds_total",
                {"namespace": namespace, "pod": pod, "container": "app"},
                index,
                900 * index,
            )
        add("kube_deployment_spec_replicas", {"namespace": "shop", "deployment": "catalog"}, index, replicas(index))
    return "".join(f"{name} {value} {at}\n" for name in sorted(series) for at, value in series[name]) + "# EOF\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory, prometheus):
    folder = tmp_path_factory.mktemp("prometheus")

    def run(command):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    (folder / "web.yml").write_text("tls_server_config: {cert_file: server.pem, key_file: server.key}")
    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -days 2"
    run(f"{certificate} -subj /CN=ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign")
    leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    run(f"{certificate} -subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key {leaf}")
    url = prometheus(history(), tls=folder)
    span = ["--from", iso(START + 300), "--to", iso(START + (SAMPLES - 1) * SCRAPE)]
    return ["trace", "fetch", "--prometheus", url, *span, "--ca-file", folder / "ca.pem"]


def test_two_commands_give_a_report_with_idle_use_taken_out(hpasim, server, scenarios, tmp_path):
    hpasim(*server, "-f", scenarios / "sweep/manifest.yaml", "-n", "shop", env={"PROMETHEUS_TOKEN": "s3cr3t-token"})
    folder = tmp_path / "results/catalog"
    idle = yaml.safe_load((folder / "scenario.yaml").read_text())["pods"]["containers"]["app"]
    assert abs(int(idle["idleCpu"].removesuffix("m")) - 50) <= 5 and idle["idleMemory"] == "200Mi"
    trace = rows(folder / "trace.csv")
    assert [int(row["actual_replicas"]) for row in trace] == [replicas(index) for index in range(10, SAMPLES)]
    errors = [abs(float(row["cpu"]) - load(index)) for index, row in enumerate(trace, 10)]
    assert sum(errors) / len(errors) < 0.05
    hpasim("run", folder / "scenario.yaml")
    target = "hpa.metrics[0].resource.target.averageUtilization=80"
    assert json.loads(hpasim("backtest", folder, "--set", target, "--json").stdout)["mean_absolute_error"] < 1
    assert not any(b"s3cr3t" in path.read_bytes() for path in folder.iterdir())


def test_paging_neither_loses_nor_doubles_a_sample(hpasim, server, tmp_path):
    hpasim(*server, "--query", "clock=vector(time())", "--step", "1s", "--out", "o")
    expected = list(range(START + 300, START + (SAMPLES - 1) * SCRAPE + 1))
    assert len(expected) > 40_000 and [int(row["clock"]) for row in rows(tmp_path / "o/trace.csv")] == expected


def test_a_fleet_goes_on_past_a_workload_with_no_samples(hpasim, server, scenarios):
    manifests = ["-f", scenarios / "sweep/manifest.yaml", "-f", scenarios / "jvm/manifest.yaml"]
    assert (
        "no samples for this workload"
        in hpasim(*server, *manifests, "--all", "-n", "shop", "--out", "o", code=2).stderr
    )
    assert [own["name"] for own in json.loads(hpasim("tune", "--all", "o", "--json").stdout)["autoscalers"]] == [
        "catalog"
    ]


def test_errors_name_their_cause(hpasim, server, scenarios):
    assert "parse error" in hpasim(*server, "--query", "cpu=sum(", code=2).stderr
    assert "wrap it in sum" in hpasim(*server, "--query", "cpu=container_cpu_usage_seconds_total", code=2).stderr
    assert "shop, test" in hpasim(*server, "-f", scenarios / "sweep/manifest.yaml", code=2).stderr
    assert "--ca-file" in hpasim(*server[:-2], "--query", "cpu=up", code=2).stderr
