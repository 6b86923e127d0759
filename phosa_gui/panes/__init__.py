"""The three parts of the workspace, each with its own buttons."""
