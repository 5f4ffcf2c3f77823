"""The look and the charts of every generated page: playtest reports, experiments and netbench."""
