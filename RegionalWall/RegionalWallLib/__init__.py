"""The logic and the panel of the RegionalWall module."""
