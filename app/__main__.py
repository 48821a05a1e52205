"""The `gridpress` command, which also starts its own children as `python -P -m app ROLE`."""

import signal
import sys


def run() -> None:
    try:
        from app.cli.main import main
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    main()


if __name__ == "__main__":
    run()
