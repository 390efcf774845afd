"""As much of Kubernetes's API as Snakemake's plugin uses, on loopback.

A pod is a process in an empty folder. It has the variables of its image and its secret alone.
"""

import json
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class _Api(BaseHTTPRequestHandler):
    def do_POST(self):
        posted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = posted["metadata"]["name"]
        if self.path.endswith("/secrets"):
            self.server.secrets[name] = posted["data"]
        else:
            self.server.start(name, *posted["spec"]["template"]["spec"]["containers"])
        self._answer({})

    def do_GET(self):
        if not self.path.endswith("/status"):
            return self._answer({"items": []})
        status = self.server.pods[self.path.split("/")[-2]].poll()
        return self._answer({"status": {None: {}, 0: {"succeeded": 1}}.get(status, {"failed": 1})})

    def do_DELETE(self):
        self._answer({})

    def _answer(self, content):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


class _Cluster(HTTPServer):
    def __init__(self, folder, images):
        super().__init__(("127.0.0.1", 0), _Api)
        self.folder, self.images = folder, images
        self.secrets, self.pods, self.containers = {}, {}, []
        self.kubeconfig = folder / "kubeconfig"
        cluster = {"name": "test", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}
        context = {"name": "test", "context": {"cluster": "test"}}
        config = {"clusters": [cluster], "contexts": [context], "current-context": "test"}
        self.kubeconfig.write_text(json.dumps(config))

    def start(self, name, container):
        (workdir := self.folder / name).mkdir()
        env = self.images[container["image"]] | {"HOME": str(workdir)}
        for variable in container["env"]:
            place = variable["valueFrom"]["secretKeyRef"]
            env[variable["name"]] = b64decode(self.secrets[place["name"]][place["key"]]).decode()
        command = [*container["command"], *container["args"]]
        with workdir.with_suffix(".log").open("w") as log:
            self.pods[name] = subprocess.Popen(
                command, cwd=workdir, env=env, stdout=log, stderr=log
            )
        self.containers.append(container)


@contextmanager
def stand_in_cluster(folder, images):
    """`images` gives each image's environment variables, by its name."""
    folder.mkdir()
    with _Cluster(folder, images) as cluster:
        Thread(target=cluster.serve_forever, daemon=True).start()
        try:
            yield cluster
        finally:
            cluster.shutdown()
            for pod in cluster.pods.values():
                pod.kill()
                pod.wait()
