"""Simulated students and attackers, run through the liveness check that the site uses."""
