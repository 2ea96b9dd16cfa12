// Draws one level. Everything is placed in pixels, so that lines and names keep their size.

import { backdrops, drawBackdrops } from "./backdrop.js";
import { complaintHere, troubles } from "./check.js";
import { byId, show, svg } from "./dom.js";
import { TITLES, isLoop, outlineOf, pointsOf, poseOf } from "./entries.js";
import { bearing, corners, distance, legs, middle, toParent } from "./geometry.js";
import { entries, floor, selected, state, wallThickness } from "./store.js";
import { canvasSize, toScreen, toWorld, view } from "./view.js";

// From the bottom up.
const LAYERS = [
  "zones", "drops", "platforms", "ramps", "sorting_cell", "belts", "laser_gates", "furniture",
  "walls", "lifts", "doors", "signs", "boxes", "people", "parcels",
  "locations", "chargers", "shelves", "robots",
];
const RING = 0.2; // m: the radius of a location or a person
const LEAST_RING = 7; // px
const NAMES_FROM = 12; // px a metre

const listed = (points) => points.map(toScreen).join(" ");
const line = (points, kind, width) =>
  svg("polyline", { points: listed(points), class: kind, "stroke-width": width });
const area = (points) => svg("polygon", { points: listed(points), class: "area" });
const ringRadius = () => Math.max(RING, LEAST_RING / view.zoom);

function circle(point, r, attributes) {
  const [cx, cy] = toScreen(point);
  return svg("circle", { cx, cy, r, ...attributes });
}

function label(text, point, below, kind) {
  const [x, y] = toScreen(point);
  return text !== undefined && svg("text", { x, y: y + below, class: kind }, String(text));
}

function arrow(pose, size) {
  const points = [[-0.2, 0.5], [0.5, 0], [-0.2, -0.5]];
  return line(points.map(([x, y]) => toParent(pose, [x * size, y * size])), "line");
}

function doorShape({ type, swing }, [start, end], thickness) {
  const [frame, width] = [[...start, bearing(start, end)], distance(start, end)];
  const cut = line([start, end], "cut", thickness + 2);
  if (type === "doorway") return [cut, line([start, end], "dashed")];
  if (type !== "hinged") return [cut, line([start, end], "line", 3)];
  const turn = ((swing === "right" ? -1 : 1) * Math.PI) / 2;
  const arc = Array.from({ length: 13 }, (_, step) =>
    toParent(frame, [Math.cos, Math.sin].map((part) => width * part((turn * step) / 12))),
  );
  return [cut, line(arc, "dashed"), line([start, arc.at(-1)], "line", 3)];
}

function lineShape(key, entry, points) {
  const thickness = Math.max(wallThickness() * view.zoom, 2);
  if (key === "zones") return [area(points), line([...points, points[0]], "grip")];
  const grip = line(points, "grip");
  if (key === "walls") return [line(points, "wall", thickness), grip];
  if (key === "belts") return [line(points, "belt", (Number(entry.width) || 0.9) * view.zoom)];
  if (key === "laser_gates") return [line(points, "dashed")];
  if (key === "doors") return [doorShape(entry, points, thickness), grip];
  return [line(points, "dashed"), circle(points[0], ringRadius() * view.zoom, { class: "area" }), grip];
}

function placedShape(key, entry, pose) {
  const outline = outlineOf(key, entry);
  if (!outline) {
    return [circle(pose, ringRadius() * view.zoom, { class: "area" }), arrow(pose, ringRadius())];
  }
  const [back, right, front, left] = outline;
  const dock = [right, left].map((side) => toParent(pose, [back - 0.03, 1.3 * side]));
  const size = Math.min(front - back, left - right, 0.5) / 2;
  return [area(corners(pose, outline)), arrow(pose, size), key === "chargers" && line(dock, "line", 4)];
}

function shape(key, entry, kinds, attributes = {}) {
  const [points, pose] = [pointsOf(entry), poseOf(entry)];
  if (!points && !pose) return undefined;
  const parts = points ? lineShape(key, entry, points) : placedShape(key, entry, pose);
  const group = svg("g", { class: `${key} ${kinds}`, ...attributes }, parts);
  if (key === "zones") group.style.color = state.catalogue.zones[entry.type];
  return group;
}

function name(key, entry) {
  const [points, pose] = [pointsOf(entry), poseOf(entry)];
  if (view.zoom < NAMES_FROM) return undefined;
  if (key === "zones" && points) {
    const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    return label(String(entry.type).replace("_", " "), [mean(0), mean(1)], 4);
  }
  if (!pose) return undefined;
  if (key === "furniture") return view.zoom > 2 * NAMES_FROM && label(entry.type, pose, 18);
  const usual = { chargers: "charger", robots: "robot", drops: "drop", ramps: "ramp" }[key];
  const text = key === "lifts" ? `lift ${entry.id}` : (entry.name ?? entry.id ?? usual);
  const below = 12 + Math.max(0.28 * view.zoom, LEAST_RING);
  return label(text, pose, key === "lifts" || key === "robots" ? 6 - below : below);
}

function entriesShown(key) {
  if (key === "sorting_cell") return floor().sorting_cell ? [floor().sorting_cell] : [];
  if (key !== "lifts") return entries(key);
  const lifts = Array.isArray(state.values.lifts) ? state.values.lifts : [];
  return lifts.filter((lift) => [lift?.levels].flat().map(String).includes(String(floor().id)));
}

function layer(key) {
  const is = (which, index) => which?.key === key && which.index === index;
  const complaint = complaintHere();
  return entriesShown(key).map((entry, index) => {
    const kinds = [is(state.selection, index) && "selected", is(complaint, index) && "wrong"];
    if (!(key in TITLES)) return shape(key, entry, `fixed ${kinds[1] || ""}`);
    return shape(key, entry, kinds.filter(Boolean).join(" "), { "data-key": key, "data-index": index });
  });
}

// What the layout does not list, but the robot will have: a site's places, and what is put for it.
function implied() {
  const places = state.maps[state.level]?.places ?? [];
  const { start, chargers = [] } = state.review;
  const added = entries("chargers").length || places.length ? [] : chargers;
  return [
    places.map((place) => [shape(place.key, place, "fixed"), name(place.key, place)]),
    added.map((at) => [shape("chargers", { at }, "fixed"), name("chargers", { at })]),
    start && !entries("robots").length && [
      shape("robots", { at: start }, "fixed"), name("robots", { at: start, name: "start" }),
    ],
  ];
}

function handles() {
  const [entry, { key, point: chosen }] = [selected(), state.selection];
  const handle = (at, role, index, kind = "") =>
    circle(at, kind === "minor" ? 4 : 5.5, {
      class: `handle ${kind}`, "data-handle": role, "data-point": index,
    });
  const [points, pose] = [pointsOf(entry), poseOf(entry)];
  if (points) {
    const sides = key === "doors" ? [] : legs(key === "zones" ? [...points, points[0]] : points);
    return [
      sides.map((side, index) => handle(middle(...side), "insert", index + 1, "minor")),
      (isLoop(points) ? points.slice(0, -1) : points).map((at, index) =>
        handle(at, "point", index, index === chosen ? "chosen" : ""),
      ),
    ];
  }
  if (!pose) return [];
  const [, , front, left] = outlineOf(key, entry) ?? [0, 0, ringRadius(), 0];
  const knob = toParent(pose, [front + 22 / view.zoom, 0]);
  return [
    svg("g", { class: "sketch" }, line([toParent(pose, [front, 0]), knob], "line")),
    handle(knob, "turn"),
    key === "furniture" && handle(toParent(pose, [front, left]), "size", 0, "minor"),
  ];
}

function grid() {
  const step = 10 ** Math.ceil(Math.log10(15 / view.zoom)); // m
  const [width, height] = canvasSize();
  const [x0, y0] = toScreen(toWorld([0, 0]).map((value) => Math.floor(value / step) * step));
  const every = step * view.zoom;
  let d = "";
  for (let x = x0; x < width; x += every) d += `M${Math.round(x) + 0.5} 0V${height}`;
  for (let y = y0 - every; y < height; y += every) d += `M0 ${Math.round(y) + 0.5}H${width}`;
  return svg("path", { d, class: "grid" });
}

function sketch() {
  const { preview } = state;
  const points = preview && pointsOf(preview.entry);
  const last = points?.slice(-2);
  const hasLength = last && preview.key !== "scale";
  return [
    preview?.key === "scale"
      ? svg("g", { class: "sketch" }, points && line(points, "line", 2))
      : preview && shape(preview.key, preview.entry, "sketch"),
    state.sketch.map((point) => circle(point, 4, { class: "handle minor" })),
    hasLength && label(`${distance(...last).toFixed(2)} m`, middle(...last), -12),
  ];
}

function problems() {
  const complaint = complaintHere();
  const entry = complaint && entriesShown(complaint.key)[complaint.index];
  const at = poseOf(entry) ?? pointsOf(entry)?.[0];
  return [
    troubles().map((point) => circle(point, 11, { class: "trouble" })),
    at && label(complaint.problem, at, -18 - 0.25 * view.zoom, "problem"),
  ];
}

export function draw() {
  drawBackdrops();
  byId("canvas").classList.toggle("selecting", state.tool === "select");
  show(
    byId("drawing"),
    grid(),
    LAYERS.map(layer),
    implied(),
    LAYERS.map((key) => entriesShown(key).map((entry) => name(key, entry))),
    problems(),
    state.tool === "select" && selected() && handles(),
    sketch(),
  );
}

// Points that span the level.
export function extentPoints() {
  const own = LAYERS.flatMap(entriesShown).flatMap((entry) => pointsOf(entry) ?? [poseOf(entry)]);
  const pictured = backdrops().flatMap(({ extent }) => [extent.slice(0, 2), extent.slice(2)]);
  return [...own.filter(Boolean), ...pictured];
}
