// The fields of the selected entry. Its other keys stay as the file has them.

import { complaintHere } from "./check.js";
import { button, byId, choiceField, html, numberField, showPanel, switchField, textField } from "./dom.js";
import { TITLES, isLoop, pointsOf, poseOf, removeSelected, sizeOf } from "./entries.js";
import { bearing, distance, rounded, tidy, toParent } from "./geometry.js";
import { commit, floor, selected, setKey, state, wallThickness } from "./store.js";
import { nextType } from "./tools.js";

const DEGREE = Math.PI / 180;

function typesOf(key) {
  const { doors, furniture, zones } = state.catalogue;
  return { doors, furniture: Object.keys(furniture), zones: Object.keys(zones) }[key];
}

// Undo and dragging replace the entry's object, so it is looked up when the field changes.
const editing = (change) => (value) => {
  change(selected(), value);
  commit();
};
const setting = (key, usual) => editing((entry, value) => setKey(entry, key, value, usual));
const required = (change) => editing((entry, value) => value !== undefined && change(entry, value));

function setType(entry, type) {
  entry.type = nextType[state.selection.key] = type;
  if (state.selection.key === "doors" && type !== "hinged") {
    delete entry.automatic;
    delete entry.swing;
  }
  if (state.selection.key === "zones" && type !== "speed") delete entry.speed;
}

function setWidth({ between }, width) {
  between[1] = tidy(toParent([...between[0], bearing(...between)], [width, 0]));
}

function placeFields(entry) {
  const pointOf = (each) => poseOf(each) ?? pointsOf(each)?.[state.selection.point];
  const [point, pose] = [pointOf(entry), poseOf(entry)];
  const setCoordinate = (axis) =>
    required((each, value) => {
      const points = pointsOf(each);
      if (state.selection.point === 0 && isLoop(points)) points.at(-1)[axis] = value;
      pointOf(each)[axis] = value;
    });
  const setYaw = required((each, degrees) => (poseOf(each)[2] = rounded((degrees % 360) * DEGREE, 4)));
  return [
    point &&
      ["x (m)", "y (m)"].map((label, axis) =>
        numberField(label, point[axis], setCoordinate(axis)),
      ),
    pose && numberField("Heading (°)", rounded((pose[2] ?? 0) / DEGREE, 1), setYaw),
  ];
}

const FIELDS = {
  walls: () => {
    const set = editing((_, value) => setKey(floor(), "wall_thickness", value));
    return numberField("All walls (m)", wallThickness(), set);
  },
  doors: (door) => [
    pointsOf(door) && numberField("Width (m)", rounded(distance(...door.between), 2), required(setWidth)),
    door.type === "hinged" && [
      choiceField("Swing", door.swing ?? "either", ["either", "left", "right"], setting("swing", "either")),
      switchField("Has a sensor", door.automatic === true, setting("automatic", false)),
    ],
    door.type !== "doorway" && switchField("Starts open", door.open === true, setting("open", false)),
    pointsOf(door) && button("Swap its sides", editing((each) => each.between.reverse())),
  ],
  furniture: (piece) => [
    ["Depth (m)", "Width (m)", "Height (m)"].map((label, axis) =>
      numberField(label, sizeOf(piece)[axis], required((each, side) => {
        each.size = Object.assign([...sizeOf(each)], { [axis]: side });
      })),
    ),
    switchField("On the map", piece.on_map !== false, setting("on_map", true)),
  ],
  shelves: (shelf) => [
    numberField("Payload (kg)", shelf.payload, setting("payload", 0)),
    choiceField("Speed mode", shelf.speed_mode, ["normal", "low"], setting("speed_mode", "normal")),
  ],
  people: (person) =>
    person.path && [
      numberField("Speed (m/s)", person.speed, setting("speed")),
      numberField("Pause (s)", person.pause, setting("pause")),
    ],
  zones: (zone) => zone.type === "speed" && numberField("Speed (m/s)", zone.speed, setting("speed")),
};

function entryFields(key, entry, complaint) {
  const usualType = { doors: "automatic", furniture: "box" }[key];
  return [
    html("h2", {}, TITLES[key]),
    complaint && html("p", { class: "complaint" }, complaint),
    !["walls", "zones", "robots"].includes(key) && textField("Id", entry.id, setting("id")),
    ["locations", "shelves", "chargers"].includes(key) && textField("Name", entry.name, setting("name")),
    typesOf(key) && choiceField("Type", entry.type ?? usualType, typesOf(key), editing(setType)),
    placeFields(entry),
    FIELDS[key]?.(entry),
    button("Delete", removeSelected, { class: "danger" }),
  ];
}

function toolFields(key) {
  const choose = (type) => (nextType[key] = type);
  return [html("h2", {}, TITLES[key]), choiceField("Type", nextType[key], typesOf(key), choose)];
}

export function showEntry() {
  const [entry, { selection, tool }, wrong] = [selected(), state, complaintHere()];
  const isWrong = entry && wrong?.key === selection.key && wrong.index === selection.index;
  const complaint = isWrong && wrong.problem;
  showPanel(byId("entry"), [entry, selection, tool, complaint, wallThickness()], () =>
    entry ? entryFields(selection.key, entry, complaint) : tool in nextType && toolFields(tool),
  );
}
