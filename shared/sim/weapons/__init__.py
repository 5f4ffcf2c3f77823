"""Weapons: firing, hitscan with lag compensation, projectiles and damage."""
