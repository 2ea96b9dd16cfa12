// What each tool adds. A tool with `make` takes a click or a drag, and one with `path` takes a
// click for each point.

import { wallLines } from "./entries.js";
import { bearing, distance, fromParent, nearestOnLines, rounded, tidy, toParent } from "./geometry.js";
import { onGrid, reach, snapped, turned } from "./snapping.js";
import { freeId, state, wallThickness } from "./store.js";

const DOOR_WIDTH = 0.9; // m
const DOCKED = 0.24; // m from a wall's face to a robot on its charger
const WALL_PULL = 0.6; // m within which a charger backs onto a wall

// The type that the next one gets.
export const nextType = { doors: "automatic", furniture: "table", zones: "no_entry" };

function pose(from, to, isFree) {
  const yaw = to ? turned(bearing(from, to), isFree) : 0;
  return [...from.map((value) => onGrid(value, isFree)), yaw];
}

function door(from, to, isFree) {
  const wall = nearestOnLines(wallLines(), from);
  const isOnWall = wall.apart < 2 * reach() + wallThickness();
  let between = to && [from, to].map((end) => snapped(end, isFree, [], []));
  if (isOnWall) {
    const half = Math.min(DOOR_WIDTH, wall.length) / 2;
    const centre = Math.min(Math.max(wall.along, half), wall.length - half);
    const alongs = to ? [wall.along, fromParent(wall.frame, to)[0]] : [centre - half, centre + half];
    between = alongs.map((along) => tidy(toParent(wall.frame, [onGrid(along, isFree), 0])));
  }
  const type = nextType.doors === "automatic" ? {} : { type: nextType.doors };
  return between && { id: freeId("door_", 1), between, ...type };
}

function charger(from, to, isFree) {
  const wall = nearestOnLines(wallLines(), from);
  if (to || isFree || wall.apart > WALL_PULL) return { at: pose(from, to, isFree) };
  const side = fromParent(wall.frame, from)[1] < 0 ? -1 : 1;
  const at = toParent(wall.frame, [onGrid(wall.along), side * (wallThickness() / 2 + DOCKED)]);
  const facing = toParent([0, 0, wall.frame[2]], [0, side]);
  return { at: [...tidy(at), rounded(bearing([0, 0], facing), 4)] };
}

const PLACING = "Click to place it, or drag to place it and set its heading.";
const ENDING = "Click the last point again or press Enter to end, or the first to close the loop.";

export const TOOLS = {
  select: {
    title: "Select", shortcut: "v", icon: "M6 3l12 9-5.5 1.2L9.5 19z",
    hint: "Drag a thing or its handles. Drag the floor to pan, and scroll to zoom.",
  },
  walls: {
    title: "Wall", shortcut: "w", icon: "M4 20V4h16v4H8v12z",
    hint: `Click each corner. ${ENDING}`,
    least: 2, path: (points) => points,
  },
  doors: {
    title: "Door", shortcut: "d", icon: "M2 19h5V6a13 13 0 0 1 12 13h3",
    hint: "Click a wall, or drag from one side of the opening to the other.",
    make: door,
  },
  furniture: {
    title: "Furniture", shortcut: "f", icon: "M3 7h18v4H3zM6 11v8M18 11v8",
    hint: PLACING,
    make: (...drag) => ({ type: nextType.furniture, at: pose(...drag) }),
  },
  locations: {
    title: "Location", shortcut: "l", icon: "M12 21l-5.5-8.5a6.5 6.5 0 1 1 11 0zM12 9v.1",
    hint: PLACING,
    make: (...drag) => ({ id: freeId("L", 2), at: pose(...drag) }),
  },
  shelves: {
    title: "Shelf", shortcut: "s", icon: "M6 3v18M18 3v18M6 6h12M6 11h12M6 16h12",
    hint: PLACING,
    make: (...drag) => ({ id: freeId("S", 2), at: pose(...drag) }),
  },
  chargers: {
    title: "Charger", shortcut: "c", icon: "M13 3L6 13h5l-1 8 8-11h-5z",
    hint: "Click beside a wall, or drag in the direction that a docked robot faces.",
    make: charger,
  },
  robots: {
    title: "Robot", shortcut: "r", icon: "M3 9h18v7H3zM7 16v3M17 16v3M15 9V6h3v3",
    hint: PLACING,
    make: (...drag) => ({ at: pose(...drag) }),
  },
  people: {
    title: "Walker", shortcut: "p", icon: "M13 3v2M12.5 8l-1 6 3 3v4M11.5 14l-3 7M8 12l4.5-4 4 4",
    hint: `Click each point of the path. ${ENDING}`,
    least: 2, path: (path) => ({ path }),
  },
  zones: {
    title: "Zone", shortcut: "z", icon: "M4 7l11-3 5 9-5 7-10-3zM9 14l6-5",
    hint: "Click each corner, and then the first one again.",
    least: 3, isClosed: true, path: (outline) => ({ type: nextType.zones, outline }),
  },
  scale: { hint: "Click both ends of something whose length you know. Scroll to zoom in." },
};

// The entry that the points drawn so far make, if they are enough.
export function sketched(tool = TOOLS[state.tool], points = state.sketch) {
  const closes = tool.isClosed && points.length > 1 && distance(points[0], points.at(-1)) === 0;
  const own = closes ? points.slice(0, -1) : points;
  return own.length >= tool.least ? tool.path(own.map((point) => [...point])) : undefined;
}
