// Where the scene is seen from. Points are [x, y, z] in the level frame, in metres.
// A view is a pinhole camera in CSS pixels, {eye, right, up, back, fx, fy, cx, cy}, that looks against `back`.

const plus = (a, b, times = 1) => a.map((value, axis) => value + times * b[axis]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// Its pixel, or null if it is behind the viewer.
function project(view, point) {
  const offset = plus(point, view.eye, -1);
  const depth = -dot(offset, view.back);
  if (depth <= 0) return null;
  return [view.cx + (view.fx * dot(offset, view.right)) / depth, view.cy - (view.fy * dot(offset, view.up)) / depth];
}

// The ball that holds some instances, with the corners of their boxes.
function ballAround(instances) {
  if (!instances.length) return { centre: [0, 1, -4], radius: 2, corners: [] };
  const low = [0, 1, 2].map((axis) => Math.min(...instances.map((each) => each.low[axis])));
  const high = [0, 1, 2].map((axis) => Math.max(...instances.map((each) => each.high[axis])));
  const diagonal = plus(high, low, -1);
  const corners = instances.flatMap((each) =>
    [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => each.low.map((least, axis) => ((bits >> axis) & 1 ? each.high[axis] : least))),
  );
  return { centre: plus(low, diagonal, 0.5), radius: Math.max(Math.hypot(...diagonal) / 2, 0.1), corners };
}

const FOCAL_SIDES = 1.7; // the orbit's focal length, in the window's shorter sides
const FILL = 0.85;
const RADIANS_PER_PIXEL = 0.007;

class Orbit {
  // As near as it can be with every corner in the window.
  constructor(ball, yaw, pitch, width, height) {
    Object.assign(this, { ball, yaw, pitch, target: ball.centre, distance: 0 });
    const { right, up, back, fx } = this.view(width, height);
    const needed = (offset) =>
      dot(offset, back) + ((2 * fx) / FILL) * Math.max(Math.abs(dot(offset, right)) / width, Math.abs(dot(offset, up)) / height);
    this.distance = Math.max(2 * ball.radius, ...ball.corners.map((corner) => needed(plus(corner, ball.centre, -1))));
  }

  view(width, height) {
    const { sin, cos } = Math;
    const { yaw, pitch } = this;
    const right = [cos(yaw), 0, -sin(yaw)];
    const up = [-sin(pitch) * sin(yaw), cos(pitch), -sin(pitch) * cos(yaw)];
    const back = [cos(pitch) * sin(yaw), sin(pitch), cos(pitch) * cos(yaw)];
    const focal = FOCAL_SIDES * Math.min(width, height);
    const eye = plus(this.target, back, this.distance);
    return { eye, right, up, back, fx: focal, fy: focal, cx: width / 2, cy: height / 2 };
  }

  turned(dx, dy) {
    this.yaw -= RADIANS_PER_PIXEL * dx;
    this.pitch = clamp(this.pitch + RADIANS_PER_PIXEL * dy, -Math.PI / 2, Math.PI / 2);
    return this;
  }

  pan(dx, dy, view) {
    const metresPerPixel = this.distance / view.fx;
    this.target = plus(plus(this.target, view.right, -dx * metresPerPixel), view.up, dy * metresPerPixel);
  }

  zoom(factor) {
    this.distance = clamp(this.distance / factor, 0.1 * this.ball.radius, 100 * this.ball.radius);
  }
}

class ThroughThePhoto {
  constructor(ball, camera) {
    Object.assign(this, { ball, camera, magnified: 1, shift: [0, 0] });
  }

  // With `photo`, the rectangle that the photo takes up.
  view(width, height) {
    const { camera } = this;
    const scale = this.magnified * Math.min(width / camera.width, height / camera.height);
    const photo = { width: scale * camera.width, height: scale * camera.height };
    photo.left = (width - photo.width) / 2 + this.shift[0];
    photo.top = (height - photo.height) / 2 + this.shift[1];
    const [cx, cy] = [photo.left + scale * camera.cx, photo.top + scale * camera.cy];
    return { ...camera, fx: scale * camera.fx, fy: scale * camera.fy, cx, cy, photo };
  }

  // Turning leaves the photo, from the photographer's side.
  turned(dx, dy, width, height) {
    const [x, y, z] = plus(this.camera.eye, this.ball.centre, -1);
    return new Orbit(this.ball, Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z)), width, height).turned(dx, dy);
  }

  pan(dx, dy) {
    this.shift = plus(this.shift, [dx, dy]);
  }

  zoom(factor) {
    const magnified = clamp(this.magnified * factor, 0.5, 16);
    this.shift = this.shift.map((each) => (each * magnified) / this.magnified);
    this.magnified = magnified;
  }
}
