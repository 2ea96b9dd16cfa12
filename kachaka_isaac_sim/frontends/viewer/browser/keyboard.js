// Drives while a key is held. The tab repeats the wish, so the robot stops when the tab goes away.

{
  const WAYS = {
    ArrowUp: "Forward", KeyW: "Forward", ArrowDown: "Backward", KeyS: "Backward",
    ArrowLeft: "Turn left", KeyA: "Turn left", ArrowRight: "Turn right", KeyD: "Turn right",
  };
  const held = new Map(); // the way of each key
  let timer;
  let wayOfIcon = {}; // a drive button is known by its icon, which no language changes

  function wayOf({ code, target, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey || target.matches?.("input:not([type=checkbox])")) return;
    if (!["Space", "Enter"].includes(code)) return WAYS[code];
    const icons = target.matches?.("button") ? Object.keys(wayOfIcon) : [];
    return wayOfIcon[icons.find((icon) => target.querySelector(`.icon-tabler-${icon}`))];
  }

  addEventListener("keydown", (key) => {
    const way = timer && wayOf(key);
    if (!way) return;
    held.set(key.code, way);
    key.preventDefault();
    key.stopPropagation(); // viser would move its camera
  }, true);
  addEventListener("keyup", (key) => held.delete(key.code), true);
  addEventListener("blur", () => held.clear());

  window.driveByKeys = (mailbox, rate, icons) => {
    wayOfIcon = icons;
    clearInterval(timer);
    timer = setInterval(() => {
      if (!held.size) return;
      const updates = { value: [...held.values()].join() };
      window.__viserMutable.sendMessage({ type: "GuiUpdateMessage", uuid: mailbox, updates });
    }, 1000 / rate);
  };
}
