// Which part of the floor the canvas shows.

import { byId } from "./dom.js";

const [LEAST_ZOOM, MOST_ZOOM] = [0.5, 2000];
const BORDER = 50; // px around what is fitted

export const view = { zoom: 50, x: 100, y: 600 }; // px a metre, and the pixel of the origin

export const toScreen = ([x, y]) => [view.x + x * view.zoom, view.y - y * view.zoom];
export const toWorld = ([x, y]) => [(x - view.x) / view.zoom, (view.y - y) / view.zoom];

export function canvasSize() {
  const { width, height } = byId("canvas").getBoundingClientRect();
  return [width, height];
}

export function pixelOf(event) {
  const { left, top } = byId("canvas").getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

// Brings a point of the floor to a pixel.
export function pin([x, y], pixel, zoom = view.zoom) {
  view.zoom = Math.min(Math.max(zoom, LEAST_ZOOM), MOST_ZOOM);
  [view.x, view.y] = [pixel[0] - x * view.zoom, pixel[1] + y * view.zoom];
}

export const centreOn = (point, zoom) => pin(point, canvasSize().map((side) => side / 2), zoom);

export function fit(points) {
  const spans = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return points.length ? [values[0], values.at(-1)] : [0, 10];
  });
  const zooms = canvasSize().map(
    (side, axis) => (side - 2 * BORDER) / Math.max(spans[axis][1] - spans[axis][0], 2),
  );
  centreOn(spans.map(([low, high]) => (low + high) / 2), Math.min(...zooms));
}
