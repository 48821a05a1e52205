"""How Gridpress starts its own child processes: `python -P -m app ROLE`."""

from app.cli.main import main

if __name__ == "__main__":
    main()
