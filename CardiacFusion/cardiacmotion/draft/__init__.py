"""Propose the contours of one frame from the cine alone."""
