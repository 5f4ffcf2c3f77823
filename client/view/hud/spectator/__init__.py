"""The parts of the HUD for one who watches: live, or in a replay."""
