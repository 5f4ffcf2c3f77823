"""Neural policies that adjust the scripted bot."""
