"""Have the fork server run a script as if this process did. It is started without `site`.

The arguments are the server's name, the script, and the script's own.
"""

import marshal
import os
import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as server:
        presents = sys.argv[2].endswith(("/figures.py", "/report.py"))
        server.connect(f"\0{sys.argv[1]}-{presents}")
        socket.send_fds(server, [b"!"], [0, 1, 2, os.open(os.curdir, os.O_PATH)])
        server.sendall(marshal.dumps((sys.argv[2:], dict(os.environ))))
        # A job that was killed sends no exit status.
        sys.exit(ord(server.recv(1) or b"\x89"))
