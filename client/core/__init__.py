"""The client without I/O: clock, prediction and interpolation."""
