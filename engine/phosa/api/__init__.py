"""The Python interface. It checks what users pass and wraps what they get; `import phosa` offers its names."""
