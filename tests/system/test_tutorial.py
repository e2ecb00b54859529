"""The tutorial's commands, run against a real Prometheus, end in a pushed commit and a patch that applies."""

import json
import math
import os
import random
import re
import subprocess
import time
from collections import defaultdict, deque
from itertools import accumulate
from pathlib import Path

import pytest
import yaml
from cluster import CPU, START, History, Pod, suffix

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
DAY, SCRAPE, STARTUP, IDLE_CPU = 86_400, 60, 60, 0.02
LENGTH = 7 * DAY + 3600

# There is no cluster and no GitHub. kubectl patches the manifest in place of the live object, and gh keeps its body.
STAND_INS = """
kubectl() {
  test "$1 $2 $3" = "patch hpa web"
  command kubectl patch --local --filename ../live.yaml --output yaml "${@:4}" > ../patched.yaml
}
gh() {
  test "$1 $2 ${*: -2:1}" = "pr create --body-file"
  cp "${@: -1}" ../description.md
}
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", TUTORIAL, re.MULTILINE | re.DOTALL)


def target(hpa):
    return hpa["spec"]["metrics"][0]["resource"]["target"]["averageUtilization"]


def week_until_now(hpa):
    """Smooth days of `web`, whose pods follow the HPA's target, tolerance and scale-down window."""
    rng = random.Random(1)
    first = int(time.time()) - START - LENGTH
    pods, counts, proposals = [], [], deque(maxlen=300 // SCRAPE)
    cores = defaultdict(dict)

    def resize(count, now):
        del pods[count:]
        pods.extend(Pod(f"web-7d9c6b5f4-{suffix(rng)}", now, now, now + STARTUP) for _ in range(count - len(pods)))

    resize(6, first - DAY)
    for now in range(first, first + LENGTH + 1, SCRAPE):
        load = 4 - 2 * math.cos(2 * math.pi * (now - first) / DAY)
        ready = sum(pod.ready <= now for pod in pods)
        ratio = (IDLE_CPU + load / ready) / (target(hpa) / 100)
        proposals.append(len(pods) if abs(ratio - 1) <= 0.1 else math.ceil(ratio * ready))
        resize(max(hpa["spec"]["minReplicas"], *proposals), now)
        counts.append((now, len(pods)))
        for pod in pods:
            cores[pod.name, pod.started][now] = IDLE_CPU + load / ready * (pod.ready <= now)

    history = History()
    for (name, started), used in cores.items():
        labels = {"namespace": "shop", "pod": name, "container": "app"}
        counter = accumulate((SCRAPE * rate for rate in used.values()), initial=0)
        history.add(CPU, labels, zip(used, counter, strict=False))
        history.add("container_start_time_seconds", labels, [(now, START + started) for now in used])
    history.add("kube_deployment_spec_replicas", {"namespace": "shop", "deployment": "web"}, counts)
    return history.text()


@pytest.fixture
def shell(tmp_path):
    """Runs a script in the reader's repository, with hpasim on the path and none of this user's settings."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/hpasim").symlink_to(Path(os.environ.get("HPASIM", ROOT / "target/release/hpasim")).resolve())
    (tmp_path / "repository/k8s").mkdir(parents=True)
    environment = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "HOME": str(tmp_path), "KUBECONFIG": os.devnull}

    def run(script):
        command = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(
            command, cwd=tmp_path / "repository", env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done.stdout

    return run


def test_the_tutorial_goes_from_prometheus_to_a_patch(prometheus, shell, tmp_path):
    [manifests] = blocks("yaml")
    today = next(yaml.safe_load_all(manifests))
    (tmp_path / "live.yaml").write_text(yaml.safe_dump(today))
    (tmp_path / "repository/k8s/web.yaml").write_text(manifests)
    shell("""
        git config --global user.name Reader
        git config --global user.email reader@example.com
        git init --bare ../origin
        git init
        git remote add origin ../origin
        git add k8s
        git commit -m Start
    """)
    url = prometheus(week_until_now(today))

    for block in blocks("sh"):
        shell(STAND_INS + block.replace("http://localhost:9090", url))

    for path in set(re.findall(r"`(web/[\w./-]+)`", TUTORIAL)):
        assert (tmp_path / "repository" / path).exists()
    assert json.loads((tmp_path / "repository/web/backtest/summary.json").read_text())["verdict"] == "close"
    patched = yaml.safe_load((tmp_path / "patched.yaml").read_text())
    assert target(patched) > target(today)
    assert patched == next(yaml.safe_load_all(shell("git -C ../origin show tune-web:k8s/web.yaml")))
    assert "averageUtilization" in (tmp_path / "description.md").read_text()
