// The layout's values as the file has them, their history, and what is chosen on the page.

const MOST_UNDOS = 500;
const [undos, redos, listeners] = [[], [], []];
let committed;

export const state = {
  values: null,
  saved: "", // the values on disk, as JSON
  level: 0,
  tool: "select",
  selection: null, // {key, index}, and `point` if one of its points is chosen
  sketch: [], // the points of what is being drawn
  preview: null, // the {key, entry} that a click would add
  review: {},
};

export const onChange = (listener) => listeners.push(listener);
export const refresh = () => listeners.forEach((listener) => listener());

export function open(layout) {
  Object.assign(state, layout);
  committed = state.saved = JSON.stringify(state.values);
}

export const levels = () => (Array.isArray(state.values.levels) ? state.values.levels : []);
export const floor = () => levels()[state.level] ?? state.values;
export const entries = (key) => (Array.isArray(floor()[key]) ? floor()[key] : []);
export const selected = () => state.selection && entries(state.selection.key)[state.selection.index];
export const snapshot = () => committed;
export const isSaved = () => committed === state.saved;
export const canUndo = () => undos.length > 0;
export const canRedo = () => redos.length > 0;

export const wallThickness = () =>
  floor().wall_thickness ?? state.values.wall_thickness ?? state.catalogue.wallThickness;

// Whatever has changed in the values since the last commit becomes one step of undo.
export function commit() {
  const now = JSON.stringify(state.values);
  if (now !== committed) {
    undos.push({ values: committed, level: state.level });
    undos.splice(0, undos.length - MOST_UNDOS);
    redos.length = 0;
    committed = now;
  }
  refresh();
}

export function revert() {
  state.values = JSON.parse(committed);
}

function travel(from, to) {
  if (!from.length) return;
  const step = from.pop();
  to.push({ values: committed, level: step.level });
  [committed, state.level, state.selection] = [step.values, step.level, null];
  revert();
  refresh();
}

export const undo = () => travel(undos, redos);
export const redo = () => travel(redos, undos);

// A key that has its usual value is left out of the file.
export function setKey(entry, key, value, usual) {
  if (value === undefined || value === usual) delete entry[key];
  else entry[key] = value;
  if (key !== "id" && key !== "name") return;
  const { id, name, ...others } = entry; // these two stay ahead of the others
  for (const each of Object.keys(others)) delete entry[each];
  Object.assign(entry, others);
}

export function add(key, entry) {
  floor()[key] = [...entries(key), entry];
  state.selection = { key, index: floor()[key].length - 1 };
  commit();
}

export function freeId(prefix, digits) {
  const ids = [...committed.matchAll(/"id":"([^"]*)"/g)].map((match) => match[1]);
  const places = state.maps.flatMap((map) => map?.places ?? []);
  const taken = new Set([...ids, ...places.map((place) => place.id)]);
  for (let number = 1; ; number++) {
    const id = prefix + String(number).padStart(digits, "0");
    if (!taken.has(id)) return id;
  }
}
