"""Neural policies: their files, their forward pass, and those that adjust the scripted bot."""
