"""Pictures of a map from above."""
