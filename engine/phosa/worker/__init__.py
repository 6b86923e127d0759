"""The engine as a process of its own, serving the window."""
