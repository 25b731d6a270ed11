"""The `nngp` command."""
