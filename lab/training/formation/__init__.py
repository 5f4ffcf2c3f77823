"""Training of the formation pilot, behind leaders that were recorded in whole matches."""
