// Turns presses, drags and the wheel on the canvas into edits.

import { byId } from "./dom.js";
import { isLoop, pointsOf, poseOf, shiftSelected, sizeOf, wallLines } from "./entries.js";
import { bearing, distance, fromParent, minus } from "./geometry.js";
import { onGrid, reach, snapped, turned } from "./snapping.js";
import { add, commit, refresh, revert, selected, state } from "./store.js";
import { TOOLS, sketched } from "./tools.js";
import { pin, pixelOf, toWorld, view } from "./view.js";

const SLACK = 4; // px that a click may wander
const SMALLEST = 0.05; // m: a side of a piece of furniture
let press; // {pixel, point, hasMoved}, with what to do on `drag`, `drop` and `click`

export function chooseTool(tool) {
  revert();
  press = undefined;
  Object.assign(state, { tool, sketch: [], preview: null });
  if (tool !== "select") state.selection = null;
  refresh();
}

export function endSketch() {
  const entry = TOOLS[state.tool].path && sketched();
  if (!entry) return;
  Object.assign(state, { sketch: [], preview: null });
  add(state.tool, entry);
}

function nextPoint(point, isFree) {
  if (state.tool === "scale") return point;
  return snapped(point, isFree, state.sketch, state.tool === "people" ? [] : wallLines());
}

function addPoint(point, isFree) {
  const { sketch } = state;
  if (state.tool === "scale") {
    state.sketch = sketch.length === 1 ? [...sketch, point] : [point];
    state.preview = { key: "scale", entry: state.sketch };
    return;
  }
  if (sketch.length && distance(point, sketch.at(-1)) < reach()) return endSketch();
  const next = nextPoint(point, isFree);
  if (sketch.length && distance(next, sketch.at(-1)) === 0) return endSketch();
  sketch.push(next);
  if (isLoop(sketch)) endSketch();
}

function movePoint(index, point, isFree) {
  const [entry, { key }] = [selected(), state.selection];
  const points = pointsOf(entry);
  const moved = index === 0 && isLoop(points) ? [0, points.length - 1] : [index];
  const others = points.filter((_, each) => !moved.includes(each));
  const walls = key === "people" ? [] : wallLines().filter((wall) => wall !== entry);
  const to = snapped(point, isFree, others, walls);
  for (const each of moved) points[each] = [...to];
}

const HANDLES = {
  point: movePoint,
  insert(index, point, isFree) {
    pointsOf(selected()).splice(index, 0, point);
    movePoint(index, point, isFree);
  },
  turn(_, point, isFree) {
    const pose = poseOf(selected());
    pose[2] = turned(bearing(pose, point), isFree);
  },
  size(_, point, isFree) {
    const entry = selected();
    const sides = fromParent(poseOf(entry), point).map((half) => onGrid(2 * half, isFree));
    entry.size = [...sides.map((side) => Math.max(side, SMALLEST)), sizeOf(entry)[2]];
  },
};

// Each move starts again from the values at the press, so the whole drag is one step of undo.
function editing(change) {
  const drag = (...where) => {
    revert();
    change(...where);
  };
  return { drag, drop: commit };
}

function gesture(event, from) {
  const tool = TOOLS[state.tool];
  const panning = { drag: (_point, _isFree, pixel) => pin(from, pixel) };
  if (event.button !== 0) return panning;
  if (tool.make) {
    const place = (entry) => {
      state.preview = null;
      if (entry) add(state.tool, entry);
    };
    return {
      drag: (to, isFree) => (state.preview = { key: state.tool, entry: tool.make(from, to, isFree) }),
      drop: (to, isFree) => place(tool.make(from, to, isFree)),
      click: (_, isFree) => place(tool.make(from, undefined, isFree)),
    };
  }
  if (state.tool !== "select") return { ...panning, click: addPoint };
  const { handle, point } = event.target.dataset;
  if (handle) {
    state.selection.point = handle === "point" ? Number(point) : undefined;
    return editing((...where) => HANDLES[handle](Number(point), ...where));
  }
  const hit = event.target.closest("[data-key]")?.dataset;
  if (!hit) return { ...panning, click: () => (state.selection = null) };
  state.selection = { key: hit.key, index: Number(hit.index) };
  return editing((to, isFree) => shiftSelected(minus(to, from).map((part) => onGrid(part, isFree))));
}

function hover(point, isFree) {
  const [key, tool] = [state.tool, TOOLS[state.tool]];
  if (tool.make) {
    state.preview = { key, entry: tool.make(point, undefined, isFree) };
  } else if (state.sketch.length && (tool.path || state.sketch.length === 1)) {
    const points = [...state.sketch, nextPoint(point, isFree)];
    state.preview = { key, entry: tool.path ? tool.path(points) : points };
  } else {
    return;
  }
  refresh();
}

export function watchPointer() {
  const canvas = byId("canvas");
  const on = (type, listener) => canvas.addEventListener(type, listener, { passive: false });
  on("pointerdown", (event) => {
    document.activeElement.blur(); // a field that is being typed in is for the old selection
    canvas.setPointerCapture(event.pointerId);
    const pixel = pixelOf(event);
    press = { pixel, hasMoved: false, ...gesture(event, toWorld(pixel)) };
    refresh();
  });
  on("pointermove", (event) => {
    const pixel = pixelOf(event);
    const point = toWorld(pixel);
    byId("cursor").textContent = `${point.map((value) => value.toFixed(2)).join(", ")} m`;
    if (!press) return hover(point, event.altKey);
    press.hasMoved ||= distance(pixel, press.pixel) > SLACK;
    if (press.hasMoved) press.drag(point, event.altKey, pixel);
    refresh();
  });
  on("pointerup", (event) => {
    const finish = press?.hasMoved ? press.drop : press?.click;
    press = undefined;
    finish?.(toWorld(pixelOf(event)), event.altKey);
    refresh();
  });
  on("pointercancel", () => chooseTool(state.tool));
  on("pointerleave", () => {
    if (TOOLS[state.tool].make) state.preview = null;
    refresh();
  });
  on("wheel", (event) => {
    event.preventDefault();
    const pixel = pixelOf(event);
    const scrolled = event.deltaY * (event.deltaMode ? 30 : 1); // px
    pin(toWorld(pixel), pixel, view.zoom * Math.exp(-scrolled / 500));
    refresh();
  });
  on("contextmenu", (event) => event.preventDefault());
}
