"""The parts of the HUD that differ by mode."""
