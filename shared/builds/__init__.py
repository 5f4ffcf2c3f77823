"""Builds: which files make one, its version, and the signed form in which it goes to players."""
