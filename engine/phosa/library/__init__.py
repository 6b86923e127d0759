"""Categories, their exemplars and the body, as data in folders."""
