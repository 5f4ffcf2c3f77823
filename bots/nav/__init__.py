"""Navigation: data baked for each map, and the route stage, which finds a path to a goal."""
