"""The aim stage: weapon, view and trigger."""
