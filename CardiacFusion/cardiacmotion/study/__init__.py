"""Images and contours in patient space."""
