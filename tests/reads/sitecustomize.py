"""Add a line to reads.log each time that any process calls the reader."""

import sys
from pathlib import Path

calls = []


def note(event, arguments):
    if event != "open" or not str(arguments[0]).endswith("matrix.tsv"):
        return
    frame = sys._getframe()
    while frame := frame.f_back:
        if frame.f_code.co_name == "read_samples" and frame not in calls:
            calls.append(frame)
            with Path("reads.log").open("a") as log:
                print(Path(sys.argv[0]).stem, file=log)


class Watcher:
    """The hook slows all of Python, so it waits until a process imports the readers."""

    def find_spec(self, name, *_):
        if name == "coassign.inputs":
            sys.addaudithook(note)


sys.meta_path.insert(0, Watcher())
