// Makes elements. Text only ever goes in as text nodes, so a user's names are never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  return show(element, children);
}

export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(byId("canvas").namespaceURI, tag), attributes, children);

export const button = (text, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, text);

export function notify(text, ...buttons) {
  const notice = byId("notice");
  notice.hidden = !text;
  show(notice, html("span", {}, text), buttons, button("Close", () => notify("")));
}

export function numberField(label, value, set) {
  const onchange = ({ target }) => set(target.value === "" ? undefined : target.valueAsNumber);
  return html("label", {}, label, html("input", { type: "number", step: "any", value, onchange }));
}

export function textField(label, value, set) {
  const onchange = ({ target }) => set(target.value.trim() || undefined);
  return html("label", {}, label, html("input", { value: value ?? undefined, onchange }));
}

export function switchField(label, checked, set) {
  const onchange = ({ target }) => set(target.checked);
  return html("label", {}, label, html("input", { type: "checkbox", checked, onchange }));
}

export function choiceField(label, chosen, choices, set) {
  const options = choices.map((value) =>
    html("option", { value, selected: value === chosen }, value),
  );
  const onchange = ({ target }) => set(target.value);
  return html("label", {}, label, html("select", { onchange, "aria-label": label }, options));
}

// Replaces a panel only when what it shows has changed, and leaves the keyboard where it was.
export function showPanel(panel, shown, build) {
  const signature = JSON.stringify(shown);
  if (panel.signature === signature) return;
  panel.signature = signature;
  const controls = () => [...panel.querySelectorAll("input, select, button")];
  const focused = controls().indexOf(document.activeElement);
  show(panel, build());
  controls()[focused]?.focus();
  if (focused >= 0) document.activeElement.select?.();
}
