"""Files that import nothing of ours and load on Python 3.9, so that they run wherever their package is installed."""
