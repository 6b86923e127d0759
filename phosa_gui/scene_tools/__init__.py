"""The 3D view's tools and annotations. They work in the photo camera's frame and are painted by Qt, without VTK."""
