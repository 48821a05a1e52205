"""Real Postgres and Redis servers under the Gridpress home, shared by the running commands."""
