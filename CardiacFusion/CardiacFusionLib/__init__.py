"""The logic and the panel of the CardiacFusion module."""
