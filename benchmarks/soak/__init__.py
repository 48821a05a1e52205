"""The soak run: the service on separate hosts, through overlapping faults, beside a calm twin."""
