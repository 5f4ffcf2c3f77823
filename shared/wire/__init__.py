"""The bytes of inputs, snapshots and control messages."""
