"""Put the service through random faults, and compare all that it makes with a calm run's.

    python -m benchmarks.soak [--faults 1000] [--seed 1]

The run has a network, mounts and process ids of its own. So the machine's network is not touched,
and however the run ends, the kernel takes its hosts and processes away with it.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLS = ("setpriv", "unshare", "ip", "nft", "vde_switch", "wirefilter", "sshd", "minio")
PACKAGES = "iproute2 nftables vde-switch vde-wirefilter openssh-server"
# Each dies with its parent, so the end of this process is the end of all.
APART = "setpriv --pdeathsig KILL unshare --net --mount-proc --pid --kill-child"
# The shell stays as process 1, to reap what killed workers and servers leave behind.
FIRST_PROCESS = 'mount -t tmpfs run /run && "$@"; exit $?'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--faults", type=int, default=1000, help="how many must hit running work")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--apart", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.apart:
        os.environ["PATH"] += ":/usr/sbin"
        if os.geteuid() != 0 or not all(map(shutil.which, TOOLS)):
            sys.exit(f"the soak run needs root on Linux, MinIO, and Debian's {PACKAGES}")
        again = [sys.executable, "-m", "benchmarks.soak", *sys.argv[1:], "--apart"]
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        sys.exit(subprocess.call([*APART.split(), "sh", "-c", FIRST_PROCESS, "sh", *again]))

    # No cloud, and no proxy on the way to the run's own hosts.
    for name in [x for x in os.environ if x.startswith("AWS_") or x.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
    from benchmarks.soak.run import soak

    folder = Path(tempfile.mkdtemp(prefix="gridpress-soak-"))
    print(f"Logs are in {folder}, which stays if the run fails.", file=sys.stderr)
    if not soak(folder, options.faults, options.seed):
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
