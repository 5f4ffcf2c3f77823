"""Deterministic arithmetic: vectors, integer angles and a hash-based random source."""
