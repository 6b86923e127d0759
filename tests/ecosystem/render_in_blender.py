"""Run by Blender after our script. It saves two renders, and the vertices where Blender has put them."""

from pathlib import Path

import bpy
import numpy as np

scene, graph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
scene.render.engine, scene.render.dither_intensity = "CYCLES", 0
# One ray through the centre of each pixel, as our rasteriser has it.
scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = 1, 0.01, False
for name, scene.render.film_transparent in (("cut_out.png", True), ("over_photo.png", False)):
    scene.render.filepath = str(Path.cwd() / name)
    bpy.ops.render.render(write_still=True)

meshes = [each.evaluated_get(graph) for each in scene.objects if each.type == "MESH"]
np.savez("vertices.npz", **{each.name: [each.matrix_world @ at.co for at in each.data.vertices] for each in meshes})
