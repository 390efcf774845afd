"""Follow the manual's pages as their reader would."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import yaml
from reference import ROOT

from coassign.settings.parse import parse_settings


def blocks(page):
    """Give the language and the text of each block of code."""
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def written(page, words):
    """Give the one block of code that holds these words."""
    [found] = [code for _, code in blocks(page) if words in code]
    return found


def need_r(*packages):
    finding = ["Rscript", "-e", "invisible(lapply(commandArgs(TRUE), find.package))", *packages]
    if not shutil.which("Rscript") or subprocess.call(finding):
        pytest.skip(f"R, with {', '.join(packages)}, is not installed.")


class Reader:
    """Has a home folder, a shell that starts in `folder`, and a Python session."""

    def __init__(self, home, folder=ROOT):
        self.folder, self.python = folder, {}
        path = os.pathsep.join(
            [f"{home}/bin", str(Path(sys.executable).parent), os.environ["PATH"]]
        )
        self._environment = os.environ | {"HOME": str(home), "PATH": path}

    def run(self, *command):
        return subprocess.check_output(command, cwd=self.folder, env=self._environment, text=True)

    def follow(self, page):
        """Do what each block says, but for R code and for installing."""
        for language, code in blocks(page):
            if language == "sh":
                script = re.sub("^sudo .*", "", code, flags=re.M) + "pwd"
                self.folder = Path(self.run("bash", "-ec", script).splitlines()[-1])
            elif language == "console":
                self._compare(*code.removeprefix("$ ").splitlines())
            elif language == "yaml":
                self._save(code)
            elif language == "python":
                with chdir(self.folder):
                    exec(code, self.python)

    def _compare(self, command, *shown):
        said = self.run("bash", "-c", command)
        for line in shown:
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            assert re.search(rf"^ *{pattern}$", said, re.M), f"{line}\nis not in:\n{said}"

    def _save(self, config):
        """A config is saved under the name in its first line. One without is only checked."""
        if name := re.match(r"# (\S+)\n", config):
            (self.folder / name[1]).write_text(config)
        else:
            parse_settings({"input": {"matrix": "matrix.tsv"}} | yaml.safe_load(config))
