"""From tracks in planes to the motion of the wall in space."""
