"""How players reach a server without a port forwarded by hand."""
