"""Renders cars, chairs and couches, and trains the keypoint network on them."""
