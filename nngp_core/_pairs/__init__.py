"""Expectations of φ(u)φ(v) and φ′(u)φ′(v) for zero-mean Gaussian pairs, a tile at a time."""
