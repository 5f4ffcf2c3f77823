"""The move stage: plans by rollouts, and presses the movement keys."""
