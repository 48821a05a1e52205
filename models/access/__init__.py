"""The tables and queries that decide who may use the web service."""
