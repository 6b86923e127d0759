"""The tools that correct what was seen in the photo: masks and keypoints."""
