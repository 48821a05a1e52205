"""The `gridpress` command, which also starts its own children as `python -P -m app ROLE`."""

import signal
import sys


def run() -> None:
    try:
        from app.cli.main import main

        if sys.argv[1:] == ["worker", "--head-start"]:
            from app.processes.children import await_orders

            await_orders()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    main()


if __name__ == "__main__":
    run()
