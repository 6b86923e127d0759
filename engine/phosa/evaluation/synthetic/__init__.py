"""Scenes with a known truth. They are frozen: any change in here that moves a scene makes a new benchmark."""
