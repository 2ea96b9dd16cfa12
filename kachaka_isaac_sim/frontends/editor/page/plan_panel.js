// Sets the floor plan's scale and place, and has its walls found.

import { currentPlan } from "./backdrop.js";
import { button, byId, html, notify, numberField, showPanel, switchField } from "./dom.js";
import { extentPoints } from "./drawing.js";
import { distance } from "./geometry.js";
import { chooseTool } from "./pointer.js";
import { ask } from "./requests.js";
import { commit, entries, floor, refresh, state } from "./store.js";
import { fit } from "./view.js";

let isTracing = false;

function setPlan(changes) {
  const { image, scale, origin } = currentPlan();
  floor().plan = { image, scale, origin, ...changes };
  commit();
}

// The walls and the doors are replaced. On an empty level the plan moves, so that they start at 0.
async function findWalls(keepsOrigin) {
  const [{ image, scale, origin }, level] = [currentPlan(), state.level];
  isTracing = true;
  refresh();
  try {
    const question = { image, scale, origin: keepsOrigin ? origin : null };
    const { furniture, ...keys } = await ask("trace", question);
    state.level = level;
    Object.assign(floor(), keys);
    if (furniture.length && !entries("furniture").length) floor().furniture = furniture;
    state.selection = null;
    notify("");
  } catch (error) {
    notify(`The walls could not be traced: ${error.message}.`);
  }
  isTracing = false;
  commit();
  fit(extentPoints());
}

function setScale(scale) {
  if (!(scale > 0 && scale <= 1)) {
    return notify("The scale must be above 0, and 1 m a pixel at most. Lengths are in metres.");
  }
  setPlan({ scale: Number(scale.toPrecision(6)) });
  chooseTool("select");
  fit(extentPoints());
  if (!(entries("walls").length || floor().map || floor().site)) findWalls(false);
}

function lengthForm(plan) {
  const input = html("input", { type: "number", step: "any", min: 0.01, required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    setScale((plan.scale * input.valueAsNumber) / distance(...state.sketch));
  };
  requestAnimationFrame(() => input.focus());
  return html(
    "form",
    { onsubmit, class: "buttons" },
    html("label", {}, "Its length (m)", input),
    html("button", { class: "primary" }, "Use this length"),
  );
}

function scaleFields(plan) {
  return [
    html("p", {}, "Click both ends of something on the plan whose length you know."),
    state.sketch.length === 2 && lengthForm(plan),
    numberField("Or m a pixel", undefined, setScale),
  ];
}

function planFields(plan) {
  const measure = button("Set the scale", () => chooseTool("scale"));
  if (plan.isNew) return measure;
  const setShown = (isShown) => {
    state.hidesPlan = !isShown;
    refresh();
  };
  const setOrigin = (axis) => (value) =>
    setPlan({ origin: Object.assign([...plan.origin], { [axis]: value ?? 0 }) });
  const tracing = { disabled: isTracing, title: "Replaces the walls and the doors" };
  return [
    switchField("Shown", !state.hidesPlan, setShown),
    numberField("m a pixel", plan.scale, setScale),
    ["Left edge (m)", "Lower edge (m)"].map((label, axis) =>
      numberField(label, plan.origin[axis], setOrigin(axis)),
    ),
    html(
      "div",
      { class: "buttons" },
      measure,
      button(isTracing ? "Finding the walls…" : "Find the walls", () => findWalls(true), tracing),
    ),
  ];
}

export function showPlan() {
  const [plan, isMeasuring] = [currentPlan(), state.tool === "scale"];
  showPanel(byId("plan"), [plan, isMeasuring && state.sketch, isTracing], () =>
    plan && [html("h2", {}, "Floor plan"), isMeasuring ? scaleFields(plan) : planFields(plan)],
  );
}
