// Points are [x, y] and poses are [x, y, yaw], in m and rad.

export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
export const distance = (a, b) => Math.hypot(...minus(a, b));
export const bearing = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);
export const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
export const rounded = (value, digits = 3) => Number(value.toFixed(digits)) + 0;
export const tidy = (point) => point.slice(0, 2).map((value) => rounded(value));
export const legs = (points) => points.slice(1).map((point, index) => [points[index], point]);

export function toParent([x, y, yaw = 0], [ahead, left]) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return [x + ahead * cos - left * sin, y + ahead * sin + left * cos];
}

export const fromParent = (pose, point) => toParent([0, 0, -(pose[2] ?? 0)], minus(point, pose));

export const centred = ([depth, width]) => [-depth / 2, -width / 2, depth / 2, width / 2];

export const corners = (pose, [x0, y0, x1, y1]) =>
  [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map((corner) => toParent(pose, corner));

// The nearest point of any line. `frame` is the pose at the start of that leg, heading along it.
export function nearestOnLines(lines, point) {
  let best = { apart: Infinity };
  for (const [start, end] of lines.flatMap(legs)) {
    const [frame, length] = [[...start, bearing(start, end)], distance(start, end)];
    const along = Math.min(Math.max(fromParent(frame, point)[0], 0), length);
    const at = toParent(frame, [along, 0]);
    const apart = distance(at, point);
    if (apart < best.apart) best = { apart, at, frame, along, length };
  }
  return best;
}
