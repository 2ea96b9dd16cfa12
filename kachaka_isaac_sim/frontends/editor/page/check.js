// Has the layout checked after each change, and shows the complaint or the places' verdicts.

import { button, byId, choiceField, html, showPanel } from "./dom.js";
import { TITLES, pointsOf, poseOf } from "./entries.js";
import { linesOf, request } from "./requests.js";
import { entries, floor, levels, refresh, selected, snapshot, state } from "./store.js";
import { centreOn } from "./view.js";

const PAUSE = 300; // ms without a change, after which the check starts
let [asked, timer, running, shelf] = ["", 0, new AbortController(), ""];

const isEmpty = () => !(entries("walls").length || floor().map || floor().site);

export function checkIfChanged() {
  const question = [state.level, shelf, snapshot()].join("\n");
  if (question === asked) return;
  asked = question;
  clearTimeout(timer);
  running.abort();
  running = new AbortController();
  const { start, chargers } = state.review.level === state.level ? state.review : {};
  state.review = { level: state.level, places: [], start, chargers };
  if (!isEmpty()) timer = setTimeout(check, PAUSE, state.review, running.signal);
}

async function check(review, signal) {
  const { revision, level } = state;
  try {
    const question = { values: JSON.parse(snapshot()), revision, level, shelf };
    for await (const finding of linesOf(await request("review", question, signal))) {
      if (finding.place) review.places.push(finding.place);
      else Object.assign(review, finding);
      refresh();
    }
    if (!review.done) throw new Error("it broke off; the editor's terminal says why");
  } catch (error) {
    review.failure = error.message;
  }
  refresh();
}

function complaintPlace() {
  const { place, problem } = state.review.complaint;
  const [level, key, index] = place[0] === "levels" ? place.slice(1) : [state.level, ...place];
  return { level, key, index, problem };
}

// The {key, index, problem} of the entry that the reader refuses, if it is on this level.
export function complaintHere() {
  const complaint = state.review.complaint && complaintPlace();
  return complaint?.level === state.level ? complaint : undefined;
}

const failures = (place) => [place.alone, place.towing].filter((verdict) => verdict?.problem);

// The places that cannot be reached, and the points that are to blame.
export const troubles = () =>
  (state.review.places ?? []).flatMap((place) =>
    failures(place).flatMap(({ at }) => (at ? [place.at, at] : [place.at])),
  );

function showComplaint() {
  const { level, key, index } = complaintPlace();
  if (level in levels()) state.level = level;
  state.selection = key in TITLES && index !== undefined ? { key, index } : null;
  const at = poseOf(selected()) ?? pointsOf(selected())?.[0];
  if (at) centreOn(at);
  refresh();
}

function placeRows(place) {
  const cell = (verdict) => {
    if (!verdict) return html("td", { class: "muted" }, "–");
    return html("td", { class: verdict.problem ? "bad" : "good" }, verdict.problem ? "no" : "yes");
  };
  const reasons = [...new Set(failures(place).map(({ problem }) => problem))];
  const remark = (text, kind) => html("tr", {}, html("td", { colspan: 3, class: kind }, text));
  const onclick = () => {
    centreOn(failures(place)[0]?.at ?? place.at);
    refresh();
  };
  return html(
    "tbody",
    { onclick },
    html("tr", {}, html("th", { scope: "row" }, place.name), cell(place.alone), cell(place.towing)),
    reasons.map((reason) => remark(reason, "why")),
    place.towing?.warning && remark(place.towing.warning, "why warning"),
  );
}

function findings() {
  const { complaint, failure, places, shelves, towed, done } = state.review;
  if (isEmpty()) return html("p", { class: "muted" }, "There are no walls yet.");
  if (failure) return html("p", { class: "bad" }, `The check failed: ${failure}.`);
  if (complaint) {
    const text = [complaint.key, complaint.problem].filter(Boolean).join(": ");
    return button(text, showComplaint, { class: "complaint" });
  }
  const failed = places.filter((place) => failures(place).length);
  const summary = failed.length
    ? html("p", { class: "bad" }, `${failed.length} of ${places.length} places cannot be reached.`)
    : html("p", { class: "good" }, "Every place can be reached.");
  const choose = (id) => {
    shelf = id;
    refresh();
  };
  const heads = ["Place", "Alone", "Towing"].map((text) => html("th", { scope: "col" }, text));
  const rows = [...failed, ...places.filter((place) => !failed.includes(place))].map(placeRows);
  return [
    done ? summary : html("p", { class: "muted" }, "Checking…"),
    shelves?.length > 1 && choiceField("Shelf to tow", towed, shelves, choose),
    rows.length > 0 && html("table", {}, html("thead", {}, html("tr", {}, heads)), rows),
  ];
}

export function showCheck() {
  showPanel(byId("check"), [state.review, isEmpty()], () => [html("h2", {}, "Check"), findings()]);
}
