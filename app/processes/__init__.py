"""The processes that Gridpress starts and watches: its own children, and the embedded servers."""
