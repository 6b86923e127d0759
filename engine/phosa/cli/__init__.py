"""The `phosa` command."""
