// The page's controls. Names only ever become `textContent`.

const find = (selector) => document.querySelector(selector);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

const scene = JSON.parse(find("#scene").textContent);
const [canvas, photo, opacity, named] = ["canvas", "#photo", "#opacity", "#named"].map(find);
const buttons = [...document.querySelectorAll("[data-view]")];
const subjects = ballAround(scene.instances.filter((each) => scene.framed.includes(each.id)));
const canvasSize = () => [canvas.clientWidth || 1, canvas.clientHeight || 1];
const VIEWPOINTS = {
  photo: () => new ThroughThePhoto(subjects, scene.camera),
  front: () => new Orbit(subjects, 0, 0.15, ...canvasSize()),
  side: () => new Orbit(subjects, Math.PI / 2, 0.15, ...canvasSize()),
  top: () => new Orbit(subjects, 0, Math.PI / 2, ...canvasSize()),
  around: () => new Orbit(subjects, -0.35, 0.3, ...canvasSize()),
};

const gl = canvas.getContext("webgl2", { stencil: true });
let renderer = new Renderer(gl, scene.instances, subjects);
let viewpoint;
let nextFrame;

function draw() {
  const [width, height] = canvasSize();
  const view = viewpoint.view(width, height);
  const size = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  renderer.draw(view, scene.instances.filter((each) => each.shown.checked), width, height);
  photo.hidden = !view.photo;
  canvas.style.opacity = view.photo ? opacity.value : 1;
  for (const [side, pixels] of Object.entries(view.photo ?? {})) photo.style[side] = `${pixels}px`;
  placeNames(view);
}

// A name is left out where it would cover an earlier one.
function placeNames(view) {
  const taken = [];
  for (const { anchor, person, shown, name } of scene.instances) {
    const pixel = project(view, anchor);
    const [width, height] = [name.offsetWidth, name.offsetHeight];
    const [x, y] = plus(pixel ?? [], [0, person ? -height - 8 : 14]);
    const covers = (other) => Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < height;
    const visible = pixel && named.checked && shown.checked && !taken.some(covers);
    name.style.visibility = visible ? "visible" : "hidden";
    if (visible) {
      name.style.translate = `${Math.round(x - width / 2)}px ${Math.round(y)}px`;
      taken.push({ x, y, width });
    }
  }
}

function redraw() {
  cancelAnimationFrame(nextFrame);
  nextFrame = requestAnimationFrame(draw);
}

function look(from, viewName) {
  viewpoint = from;
  opacity.parentElement.hidden = viewName !== "photo";
  for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.view === viewName);
  redraw();
}

for (const instance of scene.instances) {
  const colour = `rgb(${instance.colour})`;
  const row = create("label", { title: instance.category });
  instance.shown = create("input", { type: "checkbox", checked: true });
  instance.name = create("span", { textContent: instance.id });
  instance.shown.style.accentColor = instance.name.style.borderColor = colour;
  row.append(instance.shown, instance.id, create("small", { textContent: instance.size }));
  find("details").append(row);
  find("#names").append(instance.name);
}

const pointers = new Map();
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
};
canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
canvas.onpointermove = (event) => {
  const [before, now] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
  if (!before) return;
  pointers.set(event.pointerId, now);
  const [dx, dy] = plus(now, before, -1);
  const otherFinger = [...pointers.values()].find((each) => each !== now);
  const view = viewpoint.view(...canvasSize());
  if (otherFinger) {
    const spread = (finger) => Math.max(Math.hypot(...plus(finger, otherFinger, -1)), 1);
    viewpoint.zoom(spread(now) / spread(before));
    viewpoint.pan(dx / 2, dy / 2, view);
  } else if (event.shiftKey || event.buttons > 1) viewpoint.pan(dx, dy, view);
  else if (dx || dy) look(viewpoint.turned(dx, dy, ...canvasSize()));
  redraw();
};
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.onwheel = (event) => {
  event.preventDefault();
  // A touchpad's pinch arrives as small steps with Ctrl held, and some wheels count in lines.
  const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 6 : 1);
  viewpoint.zoom(Math.exp(-0.0015 * pixels));
  redraw();
};
canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
canvas.addEventListener("webglcontextrestored", () => {
  renderer = new Renderer(gl, scene.instances, subjects);
  redraw();
});

for (const button of buttons) button.onclick = () => look(VIEWPOINTS[button.dataset.view](), button.dataset.view);
onkeydown = (event) => event.ctrlKey || event.metaKey || event.altKey || buttons[event.key - 1]?.click();
oninput = redraw;
new ResizeObserver(draw).observe(canvas); // at once, or one frame would show the old picture stretched

find("details").open = innerWidth > 700;
Object.assign(find("#message"), { textContent: "Nothing was reconstructed.", hidden: scene.instances.length > 0 });
// An address that ends in #photo, say, opens in that view.
(buttons.find((button) => `#${button.dataset.view}` === location.hash) ?? buttons.at(-1)).click();
