// Opens the layout, and connects the buttons and the keys.

import { currentPlan, planPicture } from "./backdrop.js";
import { checkIfChanged, showCheck } from "./check.js";
import { button, byId, html, notify, show, svg } from "./dom.js";
import { draw, extentPoints } from "./drawing.js";
import { removeSelected, shiftSelected } from "./entries.js";
import { showEntry } from "./entry_panel.js";
import { showPlan } from "./plan_panel.js";
import { chooseTool, endSketch, watchPointer } from "./pointer.js";
import { ask } from "./requests.js";
import * as store from "./store.js";
import { TOOLS } from "./tools.js";
import { fit } from "./view.js";

const { state } = store;
const CONFLICT = 409;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const [NUDGE, LONG_NUDGE] = [0.01, 0.1]; // m
let [frame, backup, saving] = [0, undefined, Promise.resolve()];

const edited = () => ({ values: JSON.parse(store.snapshot()), revision: state.revision });

async function download() {
  const { text } = await ask("text", edited());
  html("a", { href: URL.createObjectURL(new Blob([text])), download: state.name }).click();
}

// One at a time, as each needs the revision that the last one made.
function save() {
  document.activeElement.blur();
  saving = saving.then(async () => {
    const sent = store.snapshot();
    try {
      ({ revision: state.revision, backup } = await ask("save", edited()));
      state.saved = sent;
      notify("");
    } catch (error) {
      const reload = error.status === CONFLICT && button("Open the new file", () => location.reload());
      const keep = error.status && button("Download my version", download);
      notify(`Not saved: ${error.message}.`, keep, reload);
    }
    store.refresh();
  });
}

function undo() {
  if (!state.sketch.length) return store.undo();
  Object.assign(state, { sketch: state.sketch.slice(0, -1), preview: null });
  store.refresh();
}

async function showAll() {
  const plan = currentPlan();
  if (plan) await planPicture(plan.image).loaded;
  fit(extentPoints());
  store.refresh();
}

function savedText() {
  if (!store.isSaved()) return "Unsaved changes";
  if (!state.revision) return "New file";
  return backup ? `Saved. The old file is ${backup}` : "Saved";
}

function render() {
  frame = 0;
  draw();
  showEntry();
  showCheck();
  showPlan();
  document.title = `${store.isSaved() ? "" : "• "}${state.name}`;
  byId("saved").textContent = savedText();
  byId("hint").textContent = TOOLS[state.tool].hint;
  byId("level").selectedIndex = state.level;
  byId("undo").disabled = !store.canUndo() && !state.sketch.length;
  byId("redo").disabled = !store.canRedo();
  for (const each of byId("tools").children) each.ariaPressed = each.value === state.tool;
}

function actionOf({ key, ctrlKey, metaKey, shiftKey, target }) {
  const [letter, isTyping] = [key.toLowerCase(), target.matches("input, select")];
  if (ctrlKey || metaKey) {
    if (letter === "s") return save;
    return !isTyping && { z: shiftKey ? store.redo : undo, y: store.redo }[letter];
  }
  if (isTyping) return undefined;
  if (key === "Escape") return () => chooseTool(state.sketch.length ? state.tool : "select");
  if (state.sketch.length && key === "Enter") return endSketch;
  if (key === "Delete" || key === "Backspace") {
    return state.sketch.length ? undo : store.selected() && removeSelected;
  }
  if (key in ARROWS && store.selected()) {
    return () => {
      shiftSelected(ARROWS[key].map((way) => way * (shiftKey ? LONG_NUDGE : NUDGE)));
      store.commit();
    };
  }
  const tool = Object.keys(TOOLS).find((name) => TOOLS[name].shortcut === letter);
  return key === "0" ? showAll : tool && (() => chooseTool(tool));
}

function buildControls() {
  byId("name").textContent = state.name;
  const tools = Object.entries(TOOLS).filter(([, tool]) => tool.title);
  const buttons = tools.map(([value, { title, shortcut, icon }]) => {
    const picture = svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: icon }));
    const attributes = { value, title: `Key: ${shortcut.toUpperCase()}` };
    return button([picture, title], () => chooseTool(value), attributes);
  });
  show(byId("tools"), buttons);
  show(byId("level"), store.levels().map((level) => html("option", {}, String(level?.id))));
  byId("level").hidden = !store.levels().length;
  byId("level").onchange = ({ target }) => {
    Object.assign(state, { level: target.selectedIndex, selection: null });
    target.blur();
    chooseTool("select");
    showAll();
  };
  const actions = { fit: showAll, undo, redo: store.redo, save };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
}

async function start() {
  store.open(await ask("layout"));
  store.onChange(() => {
    checkIfChanged();
    frame ||= requestAnimationFrame(render);
  });
  buildControls();
  watchPointer();
  addEventListener("keydown", (event) => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  addEventListener("resize", store.refresh);
  addEventListener("beforeunload", (event) => store.isSaved() || event.preventDefault());
  if (currentPlan()?.isNew) state.tool = "scale";
  await showAll();
}

start().catch((error) => notify(`The layout could not be opened: ${error.message}.`));
