"""What differs between variants, for experiments and playtests alike."""
