"""Snapshots: interest management, priority, delta compression and rate control."""
