"""Injects faults into a running service, then has a separate verifier recount everything."""
