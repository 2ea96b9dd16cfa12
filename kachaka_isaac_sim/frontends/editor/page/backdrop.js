// The pictures under the layout: its floor plan, and the map that it is built on.

import { byId, notify, show, svg } from "./dom.js";
import { floor, levels, refresh, state } from "./store.js";
import { toScreen, view } from "./view.js";

const GUESSED_SCALE = 0.02; // m a pixel, at which a new plan is shown until it has its own
const pictures = new Map(); // by the name of the file
const elements = new Map(); // by address, as a new element would load its picture again

// The plan of this level, or the one from the command line while its scale is not yet set.
export function currentPlan() {
  const own = floor().plan;
  const isUsed = [state.values, ...levels()].some(
    (each) => each?.plan?.image === state.newPlan,
  );
  if (state.newPlan && !isUsed) {
    return { image: state.newPlan, scale: GUESSED_SCALE, origin: [0, 0], isNew: true };
  }
  if (typeof own?.image !== "string" || !(own.scale > 0)) return undefined;
  return { ...own, origin: Array.isArray(own.origin) ? own.origin : [0, 0] };
}

export function planPicture(name) {
  if (!pictures.has(name)) {
    const picture = Object.assign(new Image(), { src: `plan?image=${encodeURIComponent(name)}` });
    const explain = async () => notify((await (await fetch(picture.src)).json()).error);
    pictures.set(name, { picture, loaded: picture.decode().then(refresh, explain) });
  }
  return pictures.get(name);
}

// Each has an address, and the rectangle of the floor that it covers.
export function backdrops() {
  const [map, plan] = [state.maps[state.level], currentPlan()];
  const found = map ? [{ ...map, kind: "map" }] : [];
  if (plan && !state.hidesPlan) {
    const { src, naturalWidth, naturalHeight } = planPicture(plan.image).picture;
    const [x, y] = plan.origin;
    const extent = [x, y, x + naturalWidth * plan.scale, y + naturalHeight * plan.scale];
    if (naturalWidth) found.push({ url: src, extent, kind: state.tool === "scale" ? "bare" : "" });
  }
  return found;
}

export function drawBackdrops() {
  const shown = backdrops().map(({ url, extent: [x0, y0, x1, y1], kind }) => {
    if (!elements.has(url)) elements.set(url, svg("image", { href: url }));
    const [x, y] = toScreen([x0, y1]);
    const place = { x, y, width: (x1 - x0) * view.zoom, height: (y1 - y0) * view.zoom, class: kind };
    for (const pair of Object.entries(place)) elements.get(url).setAttribute(...pair);
    return elements.get(url);
  });
  const { children } = byId("backdrop");
  if (shown.length !== children.length || shown.some((each, index) => each !== children[index])) {
    show(byId("backdrop"), shown);
  }
}
