"""What the pages and the `nngp` command share. Nothing here is a public interface."""
