"""The `jetfall` command: wiring only, with lazy imports."""
