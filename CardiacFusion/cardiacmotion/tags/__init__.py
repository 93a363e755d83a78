"""Tag tracks and strain from tagged series. Lengths are in tag periods unless a name says otherwise."""
