// The replay's bar and its list of events. All that comes from a run is set as text, never as HTML.

const MARK_WIDTH = 8; // px; events that are closer share a mark
const TIP_LINES = 6;
const BLOCK_ROWS = 100;
const WIDE = "(min-width: 901px)"; // as in bar.css
const CONNECTION_CHECK = 300; // ms
const URGENCY = ["muted", "accent", "good", "warning", "bad"]; // a shared mark takes the last

const part = (name) => document.getElementById(`replay-${name}`);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function eventRow(tag, { time, text, tone }) {
  return element(tag, `event ${tone}`, element("span", "", time), " ", element("span", "", text));
}

function setText(name, text) {
  if (part(name).textContent !== text) part(name).textContent = text; // or a selection is lost
}

/** How many of the events, which are in order, have happened by that tick. */
function countUntil(events, tick) {
  let [low, high] = [0, events.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (events[middle].tick <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The marks above the slider. */
class Marks {
  constructor(jump) {
    this.jump = jump;
  }

  clear(length) {
    this.length = Math.max(length, 1);
    this.nearest = (MARK_WIDTH * this.length) / part("marks").clientWidth; // ticks
    this.last = null;
    part("marks").replaceChildren();
    part("tip").hidden = true;
  }

  add(event) {
    if (!this.last || event.tick - this.last.events[0].tick >= this.nearest) {
      this.last = this.open(event.tick);
    }
    const mark = this.last;
    mark.events.push(event);
    if (URGENCY.indexOf(event.tone) > URGENCY.indexOf(mark.chief?.tone)) {
      mark.chief = event;
      mark.button.className = event.tone;
      mark.button.ariaLabel = `${event.time} ${event.text}`;
    }
  }

  open(tick) {
    const button = document.createElement("button");
    const mark = { button, events: [], chief: null };
    button.tabIndex = -1; // the list has the same events for a keyboard
    button.style.left = `${(100 * tick) / this.length}%`;
    button.onclick = () => this.jump(mark.chief.tick);
    button.onpointerenter = () => this.explain(mark);
    button.onpointerleave = () => (part("tip").hidden = true);
    part("marks").append(button);
    return mark;
  }

  explain({ button, events, chief }) {
    const first = Math.max(0, Math.min(events.indexOf(chief) - 1, events.length - TIP_LINES));
    const rows = events.slice(first, first + TIP_LINES).map((event) => eventRow("div", event));
    const more = events.length - rows.length;
    const tip = part("tip");
    tip.replaceChildren(...rows, more ? `and ${more} more, which are in the list` : "");
    tip.hidden = false;
    const room = part("track").clientWidth - tip.offsetWidth;
    tip.style.left = `${Math.max(0, Math.min(button.offsetLeft - tip.offsetWidth / 2, room))}px`;
  }
}

/** Every event in words, with the latest ones highlighted. */
class List {
  constructor(jump) {
    this.jump = jump;
  }

  clear() {
    [this.rows, this.current] = [[], []];
    part("list").replaceChildren();
  }

  add(event) {
    if (this.rows.length % BLOCK_ROWS === 0) part("list").append(element("div", ""));
    const row = eventRow("button", event);
    row.onclick = () => this.jump(event.tick);
    part("list").lastChild.append(row);
    this.rows.push(row);
  }

  highlight(first, end) {
    const rows = this.rows.slice(first, end);
    if (rows.at(-1) === this.current.at(-1)) return;
    for (const row of this.current) row.ariaCurrent = null;
    for (const row of rows) row.ariaCurrent = "true";
    this.current = rows;
    this.follow();
  }

  follow() {
    if (!part("list").matches(":hover")) this.reveal();
  }

  reveal() {
    const scroll = () => (this.current.at(-1) ?? this.rows[0])?.scrollIntoView({ block: "nearest" });
    scroll();
    requestAnimationFrame(() => requestAnimationFrame(scroll)); // its block now has its true height
  }
}

class Bar {
  constructor({ file, rate, speeds }, send) {
    Object.assign(this, { rate, send, state: null, wishes: 0, events: [], shown: [] });
    this.isDragged = false;
    const jump = (tick) => this.ask({ tick, play: false });
    [this.marks, this.list] = [new Marks(jump), new List(jump)];
    this.list.clear();

    setText("file", file);
    part("speed").append(...speeds.map((name) => new Option(name)));
    part("speed").onchange = () => this.ask({ speed: part("speed").value });
    part("play").onclick = () =>
      this.ask(this.state.ended ? { tick: 0, play: true } : { play: !this.state.playing });
    part("previous").onclick = () => jump(this.previous.tick);
    part("next").onclick = () => jump(this.next.tick);
    part("filter").onchange = () => this.filter();
    part("toggle").onclick = () => this.openList(part("events").hidden);
    this.wide = matchMedia(WIDE);
    this.wide.onchange = () => this.openList(this.wide.matches);
    this.openList(this.wide.matches);
    this.listenToSlider(part("slider"));
    this.listenToTime(part("time"));
    this.resizes = new ResizeObserver(() => this.state && this.placeMarks());
    this.resizes.observe(part("marks"));
  }

  close() {
    this.resizes.disconnect();
    this.wide.onchange = null;
  }

  /** It seeks when it is let go, as each step back would run the log again. */
  listenToSlider(slider) {
    slider.oninput = () => {
      this.isDragged = true;
      this.showTime(slider.valueAsNumber);
    };
    slider.onchange = () => {
      this.isDragged = false;
      this.ask({ tick: slider.valueAsNumber });
    };
    // A thumb that is dropped where it was picked up gives no `change`.
    slider.onpointerup = slider.onpointercancel = () =>
      setTimeout(() => this.isDragged && slider.onchange());
  }

  listenToTime(field) {
    field.onfocus = () => field.select();
    field.onblur = () => this.draw();
    field.onkeydown = (key) => key.key === "Enter" && field.blur();
    field.onchange = () => {
      const tick = Math.round(field.valueAsNumber * this.rate);
      if (!Number.isNaN(tick)) this.ask({ tick: Math.max(0, Math.min(tick, this.state.length)) });
    };
  }

  /** The bar shows a wish as granted at once, so that the thumb does not spring back. */
  ask(wish) {
    this.send({ number: ++this.wishes, ...wish });
    const { tick, play = this.state.playing, speed = this.state.speed } = wish;
    Object.assign(this.state, { playing: play, speed });
    if (tick !== undefined) {
      Object.assign(this.state, { tick, seeking: true, ended: false, activity: "Seeking" });
    }
    this.draw();
  }

  /** The server calls this with its state, and the events that are new. */
  show(state, events) {
    const isResized = state.length !== this.state?.length;
    const { length, known, search } = state;
    this.state = state.granted < this.wishes ? { ...this.state, length, known, search } : state;
    if (isResized) this.placeMarks();
    this.events.push(...events);
    this.add(events);
  }

  add(events) {
    const onlyFailures = part("filter").checked;
    for (const event of events.filter(({ tone }) => !onlyFailures || tone === "bad")) {
      this.shown.push(event);
      this.marks.add(event);
      this.list.add(event);
    }
    const wasLast = this.next === undefined;
    this.draw();
    if (wasLast && this.next) this.list.follow(); // the list could not scroll so far before
  }

  filter() {
    this.shown = [];
    this.marks.clear(this.state.length);
    this.list.clear();
    this.add(this.events);
  }

  placeMarks() {
    this.marks.clear(this.state.length);
    for (const event of this.shown) this.marks.add(event);
  }

  openList(isOpen) {
    part("events").hidden = !isOpen;
    part("toggle").ariaExpanded = isOpen;
    this.list.reveal();
  }

  draw() {
    const { state, shown } = this;
    for (const name of ["seeking", "ended", "differs"]) {
      part("bar").classList.toggle(name, state[name]);
    }
    setText("activity", state.activity);
    setText("search", state.search);
    setText("length", `of ${(state.length / this.rate).toFixed(2)} s`);
    setText("play", state.ended ? "Play again" : state.playing ? "Pause" : "Play");
    setText("count", `${shown.length} event${shown.length === 1 ? "" : "s"}`);
    if (part("speed").value !== state.speed) part("speed").value = state.speed;
    part("slider").max = state.length;
    part("slider").style.setProperty("--known", this.share(state.known));
    if (!this.isDragged) {
      part("slider").value = state.tick;
      this.showTime(state.tick);
    }

    const past = countUntil(shown, state.tick);
    const latest = shown[past - 1];
    this.list.highlight(latest ? countUntil(shown, latest.tick - 1) : 0, past);
    setText("latest", latest ? `${latest.time} ${latest.text}` : "No event yet");
    part("latest").className = latest?.tone ?? "";
    [this.previous, this.next] = [shown[countUntil(shown, state.tick - 1) - 1], shown[past]];
    [part("previous").disabled, part("next").disabled] = [!this.previous, !this.next];
  }

  showTime(tick) {
    const seconds = (tick / this.rate).toFixed(2);
    part("slider").style.setProperty("--played", this.share(tick));
    part("slider").ariaValueText = `${seconds} s`;
    if (document.activeElement !== part("time")) part("time").value = seconds;
  }

  share(tick) {
    return `${(100 * tick) / Math.max(this.state.length, 1)}%`;
  }
}

function openReplayBar(settings) {
  window.replayBar?.close();
  const holder = element("div", "", element("style", "", settings.css));
  holder.style.display = "contents";
  holder.insertAdjacentHTML("beforeend", settings.html);
  for (const [name, colour] of Object.entries(settings.colours)) {
    holder.style.setProperty(`--${name}`, colour);
  }
  holder.onkeydown = (key) => key.stopPropagation(); // viser would move its camera
  document.body.prepend(holder);
  const title = document.title;
  document.title = `Replay of ${settings.file}`;

  const viser = window.__viserMutable;
  const { sendMessage } = viser;
  const bar = new Bar(settings, (wish) => {
    const updates = { value: JSON.stringify(wish) };
    sendMessage({ type: "GuiUpdateMessage", uuid: settings.input, updates });
  });

  // viser replaces that function when the connection ends. The tab then connects by itself to
  // whatever takes the port next, which may be a live run.
  const watch = setInterval(() => viser.sendMessage === sendMessage || close(), CONNECTION_CHECK);
  function close() {
    clearInterval(watch);
    bar.close();
    holder.remove();
    document.title = title;
    delete window.replayBar;
  }
  window.replayBar = { show: (state, events) => bar.show(state, events), close };
}
