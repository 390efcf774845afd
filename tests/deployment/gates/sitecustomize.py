"""Hold a job whose output is written but not yet in place, while gates/{rule} exists."""

import sys
import time
from pathlib import Path


def hold(event, arguments):
    if event != "os.rename":
        return
    from_draft, to_draft = ("-draft-" in str(path) for path in arguments[:2])
    gate = Path("gates", Path(sys.argv[0]).stem)
    if from_draft and not to_draft and gate.is_file():
        print(f"held: {gate.name}", flush=True)
        for _ in range(3000):
            if not gate.exists():
                return
            time.sleep(0.1)
        print("abandoned", flush=True)


sys.addaudithook(hold)
