"""Reads and skins a GLB by the glTF 2.0 specification alone, with none of our code."""

import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation


class Gltf:
    def __init__(self, path):
        content = path.read_bytes()
        magic, version, length, text_length, kind = struct.unpack_from("<4sIII4s", content)
        assert (magic, version, length, kind, text_length % 4) == (b"glTF", 2, len(content), b"JSON", 0)
        self.document, self._binary = json.loads(content[20 : 20 + text_length]), content[28 + text_length :]
        self.nodes = self.document["nodes"]

    def node(self, name):
        (found,) = (node for node in self.nodes if node["name"] == name)
        return found

    def array(self, index):
        accessor = self.document["accessors"][index]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        dtype = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        offset = self.document["bufferViews"][accessor["bufferView"]]["byteOffset"]
        assert offset % 4 == 0
        return np.frombuffer(self._binary, dtype, accessor["count"] * width, offset).reshape(-1, width)

    def attributes(self, name):
        (primitive,) = self.document["meshes"][self.node(name)["mesh"]]["primitives"]
        return {key: self.array(index) for key, index in primitive["attributes"].items()}

    def joints(self, name):
        """Their nodes, by name. A test may change them."""
        indices = self.document["skins"][self.node(name)["skin"]]["joints"]
        return {self.nodes[index]["name"]: self.nodes[index] for index in indices}

    def world_from(self, node):
        local = np.reshape(node.get("matrix", np.eye(4)), (4, 4), order="F")
        if "matrix" not in node:
            local[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
            local[:3, 3] = node.get("translation", 0)
        parents = [each for each in self.nodes if any(self.nodes[child] is node for child in each.get("children", ()))]
        return self.world_from(*parents) @ local if parents else local

    def skinned_vertices(self, name):
        attributes, skin = self.attributes(name), self.document["skins"][self.node(name)["skin"]]
        binds = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        moves = np.array([self.world_from(joint) for joint in self.joints(name).values()]) @ binds
        blended = np.einsum("vk,vkij->vij", attributes["WEIGHTS_0"], moves[attributes["JOINTS_0"]])
        return np.einsum("vij,vj->vi", blended[:, :3, :3], attributes["POSITION"]) + blended[:, :3, 3]
