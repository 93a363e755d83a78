"""The logic and the panel of the TagTracking module."""
