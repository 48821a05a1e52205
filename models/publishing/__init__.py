"""The tables and queries of publications, their editions, and books."""
