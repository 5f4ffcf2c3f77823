"""Training the bots' policies: imitation, reinforcement learning, evolution and evaluation."""
