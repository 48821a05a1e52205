"""The kinds of place that files go to, behind one interface."""
