// Where the entries of a layout keep their geometry, and how they are moved and removed.

import { centred, distance, nearestOnLines, plus, tidy } from "./geometry.js";
import { commit, entries, selected, state, wallThickness } from "./store.js";

export const TITLES = {
  walls: "Wall", doors: "Door", furniture: "Furniture", locations: "Location", shelves: "Shelf",
  chargers: "Charger", robots: "Robot", people: "Person", zones: "Zone",
};

const isNumbers = (value, least) =>
  Array.isArray(value) && value.length >= least && value.every(Number.isFinite);
const isPoints = (value) =>
  Array.isArray(value) && value.length > 1 && value.every((point) => isNumbers(point, 2));

// A file may have mistakes, so both give nothing for an entry that cannot be drawn.
export function pointsOf(entry) {
  return [entry, entry?.between, entry?.outline, entry?.path].find(isPoints);
}

export function poseOf(entry) {
  return [entry?.at, entry?.home].find((pose) => isNumbers(pose, 2));
}

export const wallLines = () => entries("walls").filter(isPoints);
export const isLoop = (points) => points.length > 3 && distance(points[0], points.at(-1)) === 0;

export function sizeOf(entry) {
  const { furniture } = state.catalogue;
  if (isNumbers(entry.size, 2)) return entry.size;
  return Object.hasOwn(furniture, entry.type) ? furniture[entry.type] : furniture.box;
}

// In the entry's own frame. A location and a standing person are round, and have none.
export function outlineOf(key, entry) {
  const { robot, shelf } = state.catalogue;
  if (key === "locations" || key === "people") return undefined;
  if (key === "sorting_cell") {
    const [[back, right, front, left], zone] = state.catalogue.cell;
    return [back, right, front + zone * (Number(entry.lane_capacity) || 40), left];
  }
  if (key === "signs") return centred([0.04, entry.width ?? 0.2]);
  if (key === "parcels" && !entry.size) return centred([0.2, 0.15]);
  return { shelves: shelf, chargers: robot, robots: robot }[key] ?? centred(sizeOf(entry));
}

function doorsIn(wall) {
  const isOnIt = (point) => nearestOnLines([wall], point).apart <= wallThickness() / 2;
  return entries("doors").filter((door) => pointsOf(door)?.every(isOnIt));
}

// A wall takes its doors along.
export function shiftSelected(offset) {
  const entry = selected();
  const doors = state.selection.key === "walls" && pointsOf(entry) ? doorsIn(entry) : [];
  for (const each of [entry, ...doors]) {
    for (const point of pointsOf(each) ?? [poseOf(each)]) {
      point?.splice(0, 2, ...tidy(plus(point, offset)));
    }
  }
}

// The chosen point, if the entry can do without it. Or else the entry, and a wall's doors with it.
export function removeSelected() {
  const [{ key, index, point }, entry] = [state.selection, selected()];
  const points = pointsOf(entry);
  const loops = points && isLoop(points);
  if (point !== undefined && points.length > (key === "zones" ? 3 : 2) + loops) {
    points.splice(point, 1);
    if (loops && point === 0) points.splice(-1, 1, [...points[0]]);
    state.selection = { key, index };
  } else {
    const doors = key === "walls" && points ? doorsIn(entry) : [];
    entries(key).splice(index, 1);
    const held = new Set(wallLines().flatMap(doorsIn));
    for (const door of doors.filter((each) => !held.has(each))) {
      entries("doors").splice(entries("doors").indexOf(door), 1);
    }
    state.selection = null;
  }
  commit();
}
