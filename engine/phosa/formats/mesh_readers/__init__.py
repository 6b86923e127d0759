"""One reader for each kind of mesh file. `formats.mesh_file` chooses among them, and checks what they return."""
