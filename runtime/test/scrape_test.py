"""Usage: scrape_test.py EXAMPLE. A real Prometheus scrapes the metrics example on loopback."""

import contextlib
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from typing import Any

RULES = pathlib.Path(__file__).resolve().parent.parent / "prometheus" / "alerts.yml"
AWKWARD_NAME = 'reports "eu"\\\nnightly ü'
LATIN_1_NAME = os.fsdecode(b"caf\xe9")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextlib.contextmanager
def running(*command: str, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(what: str, attempt: Callable[[], Any]) -> Any:
    limit = time.monotonic() + 120
    while time.monotonic() < limit:
        with contextlib.suppress(urllib.error.HTTPError):  # 503 while it starts
            if result := attempt():
                return result
        time.sleep(0.1)
    sys.exit(f"never saw: {what}")


def check_scrape(directory: pathlib.Path, target: str) -> None:
    config = {
        "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "example", "static_configs": [{"targets": [target]}]}],
    }
    (directory / "config.yml").write_text(json.dumps(config))
    log = directory / "log"
    with log.open("w") as log_file, running(
        "prometheus",
        f"--config.file={directory}/config.yml",
        f"--storage.tsdb.path={directory}/data",
        "--web.listen-address=127.0.0.1:0",
        stderr=log_file,
    ):
        listening = r'msg="Listening on" address=(127\.0\.0\.1:\d+)'
        server = eventually("Prometheus listen", lambda: re.search(listening, log.read_text()))[1]

        def query(expression: str) -> Any:
            url = f"http://{server}/api/v1/query?query={urllib.parse.quote(expression)}"
            with DIRECT.open(url, timeout=60) as response:
                return json.load(response)["data"]["result"]

        for expression in [
            'executor_pool_size_threads{name="orders"} == 2',
            'executor_queue_capacity_tasks{name="orders"} == 10',
            'executor_completed_tasks_total{name="orders"} > 0',
            'histogram_quantile(0.5, executor_seconds_bucket{name="orders"}) > 0.004',
            f"executor_pool_size_threads{{name={json.dumps(AWKWARD_NAME)}}} == 2",
            'executor_pool_size_threads{name="caf?"} == 1',
            'ALERTS{alertname="PoolRejecting", name="orders", alertstate="firing"}',
        ]:
            eventually(expression, lambda: query(expression))
        for metric in set(re.findall(r"executor_\w+", RULES.read_text())):
            assert query(metric), f"the alert rules use {metric}, which is not exported"


def main() -> None:
    idle_pools = [AWKWARD_NAME, AWKWARD_NAME, LATIN_1_NAME]
    with tempfile.TemporaryDirectory() as directory, running(
        sys.argv[1], "0", *idle_pools, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as example:
        assert example.stdout
        target = re.findall(r"127\.0\.0\.1:\d+", example.stdout.readline())[0]
        with DIRECT.open(f"http://{target}/metrics", timeout=60) as response:
            ours = [line for line in response if b"executor_" in line]
        subprocess.run(["promtool", "check", "metrics"], input=b"".join(ours), check=True)
        check_scrape(pathlib.Path(directory), target)


main()
