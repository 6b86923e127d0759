// Draws the instances, their shadows and the ground with WebGL 2, on a clear background.

const VERTEX_SHADER = `#version 300 es
  layout(location = 0) in vec3 position;
  layout(location = 1) in vec3 normal;
  layout(location = 2) in vec3 colour;
  uniform mat3 axes;   // the view's right, up and back
  uniform vec3 eye;
  uniform vec4 lens;   // focal lengths and principal point, in clip space
  uniform float near;
  uniform bool flattened;
  out vec3 place, facing, tint;
  void main() {
    place = flattened ? vec3(position.x + 0.2 * position.y, 0, position.z - 0.15 * position.y) : position;
    facing = normal * axes;
    tint = colour;
    vec3 seen = (place - eye) * axes;
    gl_Position = vec4(lens.xy * seen.xy - lens.zw * seen.z, -seen.z - 2.0 * near, -seen.z);
  }`;

const PAINTS = {
  // The lights move with the viewer.
  lit: `
    vec3 n = normalize(facing);
    float key = max(dot(n, vec3(-0.42, 0.64, 0.64)), 0.0), fill = max(dot(n, vec3(0.8, 0, 0.6)), 0.0);
    float gloss = pow(max(dot(n, vec3(-0.23, 0.35, 0.908)), 0.0), 16.0);
    pixel = vec4(min(tint * (0.34 + 0.5 * key + 0.12 * fill + 0.2 * sqrt(abs(n.z))) + 0.1 * gloss, 1.0), 1);`,
  shadow: "pixel = vec4(0, 0, 0, 0.16);",
  // A line every metre, which fades towards the disc's rim and where lines crowd together.
  ground: `
    vec2 perPixel = fwidth(place.xz), toLine = abs(place.xz - round(place.xz)) / perPixel;
    vec2 lines = max(1.0 - toLine, 0.0) * (1.0 - smoothstep(0.1, 0.4, perPixel));
    float fading = 1.0 - smoothstep(0.35, 1.0, distance(place.xz, disc.xy) / disc.z);
    pixel = vec4(0.48, 0.52, 0.58, 1) * fading * (0.13 + 0.5 * max(lines.x, lines.y));`,
};

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

class Renderer {
  constructor(gl, instances, ball) {
    this.gl = gl;
    this.programs = Object.fromEntries(Object.entries(PAINTS).map(([name, paint]) => [name, this.link(paint)]));
    this.meshes = new Map(
      instances.map((each) => [each, this.upload(...[each.faces, each.positions, each.normals, each.colours].map(bytesOf))]),
    );
    const everything = ballAround(instances);
    const [[x, , z], reach] = [everything.centre, Math.max(3 * everything.radius, 3)];
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].flatMap(([u, v]) => [x + reach * u, 0, z + reach * v]);
    this.ground = this.upload(new Uint32Array([0, 1, 2, 0, 2, 3]), new Float32Array(corners));
    this.disc = [x, z, reach];
    this.near = 0.02 * ball.radius;
  }

  link(paint) {
    const { gl } = this;
    const fragmentShader = `#version 300 es
      precision highp float;
      in vec3 place, facing, tint;
      uniform vec3 disc;   // the ground's middle, in x and z, and its radius
      out vec4 pixel;
      void main() { ${paint} }`;
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, fragmentShader]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    return program;
  }

  // The attributes are positions, then any normals and colours.
  upload(faces, ...attributes) {
    const { gl } = this;
    const arrays = gl.createVertexArray();
    gl.bindVertexArray(arrays);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, faces, gl.STATIC_DRAW);
    attributes.forEach((values, location) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
      gl.vertexAttribPointer(location, 3, [gl.FLOAT, gl.BYTE, gl.UNSIGNED_BYTE][location], location > 0, 0, 0);
      gl.enableVertexAttribArray(location);
    });
    return { arrays, corners: faces.byteLength / 4 };
  }

  // `width` and `height` are the canvas's, in CSS pixels.
  draw(view, instances, width, height) {
    const { gl } = this;
    const paint = (name, meshes) => {
      const program = this.programs[name];
      const uniform = (field) => gl.getUniformLocation(program, field);
      const lens = [(2 * view.fx) / width, (2 * view.fy) / height, (2 * view.cx) / width - 1, 1 - (2 * view.cy) / height];
      gl.useProgram(program);
      gl.uniformMatrix3fv(uniform("axes"), false, [...view.right, ...view.up, ...view.back]);
      gl.uniform3fv(uniform("eye"), view.eye);
      gl.uniform4fv(uniform("lens"), lens);
      gl.uniform1f(uniform("near"), this.near);
      gl.uniform1i(uniform("flattened"), name === "shadow");
      gl.uniform3fv(uniform("disc"), this.disc);
      for (const mesh of meshes) {
        gl.bindVertexArray(mesh.arrays);
        gl.drawElements(gl.TRIANGLES, mesh.corners, gl.UNSIGNED_INT, 0);
      }
    };
    const meshes = instances.map((each) => this.meshes.get(each));
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    if (!view.photo) {
      gl.disable(gl.DEPTH_TEST);
      paint("ground", [this.ground]);
      gl.enable(gl.STENCIL_TEST); // so that a pixel is shaded once, however many faces lie over it
      gl.stencilFunc(gl.EQUAL, 0, 0xff);
      gl.stencilOp(gl.KEEP, gl.KEEP, gl.INCR);
      paint("shadow", meshes);
      gl.disable(gl.STENCIL_TEST);
    }
    gl.enable(gl.DEPTH_TEST);
    paint("lit", meshes);
  }
}
