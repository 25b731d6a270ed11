"""`nngp predict`: its `options`, which load at once, its `work`, and the `terminal` it tells."""

from nngp_tables.command.options import Command, predict

__all__ = ["Command", "predict"]
