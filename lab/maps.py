"""The map name `random`, with which a run's seed chooses a generated map."""

ANY_MAP = "random"
_SEEDS_PER_MAP = 10  # making a map takes longer than most gauntlets' runs


def map_for_seed(name: str, seed: int) -> str:
    return f"random:{seed - seed % _SEEDS_PER_MAP}" if name == ANY_MAP else name
