"""Inputs and results on S3, which SeaweedFS serves and moto plays, both on loopback."""

import json
import os
import shlex
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

import psutil
import pytest
import yaml
from kubernetes_stand_in import stand_in_cluster
from manual import written
from pipeline import CLUSTERING, LOCAL, MORE, TINY, published, python, rules_run, run, tables
from reference import ROOT
from synthetic import blobs, write_study

import coassign

pytest.importorskip("snakemake_storage_plugin_s3")
boto3 = pytest.importorskip("boto3")
tenacity = pytest.importorskip("tenacity")

KEY = "dummy"
once_started = tenacity.Retrying(
    stop=tenacity.stop_after_delay(120), wait=tenacity.wait_fixed(0.2), reraise=True
)


class Cloud:
    def __init__(self, endpoint, scratch):
        self.scratch, self.name = scratch, uuid4().hex
        self.bucket = boto3.Session().resource("s3", endpoint_url=endpoint).Bucket(self.name)
        self.endpoint = endpoint
        once_started(self.bucket.create)
        self.put_inputs()

    def put_inputs(self, *study):
        write_study(self.scratch / "inputs", *study)
        for file in (self.scratch / "inputs").iterdir():
            self.bucket.upload_file(str(file), f"study/{file.name}")

    def run(
        self, config, *arguments, words="--default-storage-provider s3", fails=False, **options
    ):
        """Run the manual's command that has these words, from a new and empty directory."""
        command = written("facility.md", words).replace("//bucket/", f"//{self.name}/")
        command = command.replace(" -- ", f" -- --storage-s3-endpoint-url {self.endpoint} ")
        self.last = self.scratch / uuid4().hex
        self.last.mkdir()
        (self.last / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        done = python(self.last, *shlex.split(command), *arguments, **options)
        assert bool(done.returncode) == fails, done.stderr
        return done

    def download(self):
        folder = self.scratch / uuid4().hex
        for each in self.bucket.objects.filter(Prefix="study/results/"):
            path = folder / each.key.removeprefix("study/results/")
            if path.relative_to(folder).parts[0] not in ("work", "logs"):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(each.get()["Body"].read())
        return folder


@pytest.fixture(scope="module")
def moto():
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture(scope="module")
def seaweedfs(from_conda_forge, tmp_path_factory):
    weed, folder = from_conda_forge("seaweedfs") / "weed", tmp_path_factory.mktemp("weed")
    parts = ("master", "volume", "filer", "s3")
    with ExitStack() as held:
        ports = {
            f"{part}.{kind}": held.enter_context(
                socket.create_server(("127.0.0.1", 0))
            ).getsockname()[1]
            for part in parts
            for kind in ("port", "port.grpc")
        }
    user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": KEY}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user | {"actions": ["Admin"]}]}))
    options = {
        **ports,
        **dict.fromkeys(["ip", "ip.bind", "s3.ip.bind"], "127.0.0.1"),
        **{"master.telemetry": "false", "master.peers": "none", "s3.port.iceberg": 0},
        **{"master.volumeSizeLimitMB": 16, "volume.max": 100, "volume.minFreeSpace": "50MiB"},
        **{"dir": folder, "s3.config": "s3.json"},
        **{"s3.localSocket": "s3.sock", "filer.localSocket": "filer.sock"},
    }
    command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log) as server,
    ):
        try:
            once_started(socket.create_connection, ("127.0.0.1", ports["s3.port"])).close()
            sockets = psutil.Process(server.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            yield f"http://127.0.0.1:{ports['s3.port']}"
        finally:
            server.kill()
            for part in parts:  # No option moves these.
                name = f"seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock"
                Path("/tmp", name).unlink(missing_ok=True)


@pytest.fixture(params=["seaweedfs", "moto"])
def cloud(request, tmp_path, monkeypatch):
    """No client can find real credentials, or any endpoint but this one."""
    endpoint = request.getfixturevalue(request.param)
    for name in [name for name in os.environ if name.startswith(("AWS_", "SNAKEMAKE_STORAGE"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": endpoint,
        "no_proxy": "*",
        **dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], os.devnull),
        **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], KEY),
    }.items():
        monkeypatch.setenv(name, value)
    return Cloud(endpoint, tmp_path)


@pytest.fixture
def cluster(cloud, repository, tmp_path, plain_python, monkeypatch):
    """Kubernetes, with an image whose coassign lies elsewhere than the submitting machine's."""
    pytest.importorskip("snakemake_executor_plugin_kubernetes")
    # OpenBLAS's variables can choose its routines, and with them the rounding.
    kept = ("AWS_EC2_METADATA_DISABLED", "AWS_ENDPOINT_URL", "no_proxy", "OPENBLAS_")
    image = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    image["PATH"] = f"{plain_python.parent}:{os.defpath}"
    image["PYTHONPATH"] = str(repository / "src")
    image |= {"USER": "coassign", "PIP_NO_INDEX": "1"}
    with stand_in_cluster(tmp_path / "pods", {"registry/coassign": image}) as cluster:
        monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
        for name in ("ACCESS", "SECRET"):
            monkeypatch.setenv(f"SNAKEMAKE_STORAGE_S3_{name}_KEY", KEY)
        yield cluster


# This one is too long to run on both servers.
@pytest.mark.parametrize("cloud", ["seaweedfs"], indirect=True)
def test_pods_need_only_their_image_and_their_files_and_a_change_only_its_work(
    cloud, cluster, base, repository
):
    promptly = ("--jobs", "2", "--seconds-between-status-checks", "1", "--retries", "0")
    done = cloud.run(TINY, *promptly, "--printshellcmds", words="--kubernetes --", timeout=1500)
    assert done.stdout.endswith(f"Report: s3://{cloud.name}/study/results/report.html\n")
    submitted = [rule for rule in rules_run(base / "results") if rule not in LOCAL]
    assert len(cluster.containers) == len(submitted)
    for container in cluster.containers:
        assert container["resources"]["requests"]["memory"].endswith("M")
        assert "SNAKEMAKE_STORAGE_S3_ENDPOINT_URL" in [each["name"] for each in container["env"]]
        assert f"{ROOT}/" not in container["args"][-1]
    for log in cluster.folder.glob("*.log"):
        assert f"{repository}/scripts/" in log.read_text()
    assert tables(cloud.download()) == tables(base / "results")

    cloud.run(TINY | {"methods": [{"name": "renamed", "algorithm": "ward"}]})
    assert not set(rules_run(cloud.last / "results")) & {*CLUSTERING, *LOCAL}
    results = cloud.download()
    assert not list(results.rglob("*ward*"))
    assert "report.html" in published(results)
    before = coassign.load(base / "results").runs("ward", 3)
    assert (coassign.load(results).runs("renamed", 3) == before).all()

    assert "out of date" in cloud.run(TINY, "coclustering", fails=True).stderr


def test_new_content_and_more_runs_from_fresh_directories(cloud):
    cloud.run(TINY, "coclustering")
    cloud.run(TINY, "coclustering")
    assert rules_run(cloud.last / "results") == []

    cloud.run(MORE, "coclustering")
    assert rules_run(cloud.last / "results").count("cluster_shard") == 1

    cloud.put_inputs(*blobs(seed=1))
    cloud.run(MORE, "coclustering")
    run(cloud.scratch / "inputs", MORE, "--", "coclustering")
    assert published(cloud.download()) == published(cloud.scratch / "inputs/results")

    mine = cloud.bucket.put_object(Key="study/results/tables/mine.tsv", Body=b"mine")
    refusal = cloud.run(MORE, "coclustering", fails=True).stderr
    assert "holds 'tables/mine.tsv', which coassign did not write" in refusal
    assert mine.get()["Body"].read() == b"mine"


def test_someone_elses_objects_are_not_replaced(cloud):
    theirs = cloud.bucket.put_object(Key="study/results/figures/theirs.pdf", Body=b"theirs")
    assert "'figures', which coassign did not write" in cloud.run(TINY, fails=True).stderr
    assert theirs.get()["Body"].read() == b"theirs"


def test_bad_input_is_explained(cloud):
    assert "Error: Setting k: 16 is too large" in cloud.run(TINY | {"k": [16]}, fails=True).stderr


def test_a_prefix_that_snakemake_would_cut_short_is_refused(cloud):
    before = [each.key for each in cloud.bucket.objects.all()]
    prefix = ("--default-storage-prefix", f"s3://{cloud.name}/study#2")
    assert "cannot reach a path with '#' in it" in cloud.run(TINY, *prefix, fails=True).stderr
    assert [each.key for each in cloud.bucket.objects.all()] == before
