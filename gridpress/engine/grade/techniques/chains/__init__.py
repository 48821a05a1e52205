"""Chains: techniques that assume a candidate true or false and follow the consequences."""
