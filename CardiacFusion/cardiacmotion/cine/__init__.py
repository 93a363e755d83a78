"""Motion within each cine plane."""
