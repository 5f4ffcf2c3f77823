"""Runs a server and its clients, on the virtual network or on UDP."""
