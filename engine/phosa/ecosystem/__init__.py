"""Optional back ends: PyTorch3D and Detectron2."""
