"""The stored forms of a map: the TOML file and the packed bytes."""
