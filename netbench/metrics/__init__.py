"""Netcode metrics: what is sampled, what it is compared with, and what is reported."""
