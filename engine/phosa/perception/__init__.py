"""What the photo shows: boxes, masks and body landmarks."""
