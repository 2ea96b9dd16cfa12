// Where a point comes to lie when it is put near a corner, a wall or a line through another point.

import { wallLines } from "./entries.js";
import { distance, nearestOnLines, rounded, tidy } from "./geometry.js";
import { view } from "./view.js";

const GRID = 0.05; // m
const TURN = Math.PI / 12;
const PULL = 8; // px

export const reach = () => PULL / view.zoom;
export const onGrid = (value, isFree) => rounded(isFree ? value : Math.round(value / GRID) * GRID);
export const turned = (yaw, isFree) => rounded(isFree ? yaw : Math.round(yaw / TURN) * TURN, 4);

// It lines up with `guides`, and holds on to `walls`.
export function snapped(point, isFree, guides = [], walls = wallLines()) {
  if (isFree) return tidy(point);
  const corner = [...guides, ...walls.flat()].find((each) => distance(each, point) < reach());
  if (corner) return [...corner];
  const inLine = point.map((value, axis) => {
    const guide = guides.findLast((each) => Math.abs(each[axis] - value) < reach());
    return guide ? guide[axis] : onGrid(value);
  });
  const isByAWall = nearestOnLines(walls, point).apart < reach();
  return isByAWall ? tidy(nearestOnLines(walls, inLine).at) : inLine;
}
