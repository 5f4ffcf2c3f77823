"""Agents: bots whose keys are chosen from an observation, by a policy or by outside code."""
