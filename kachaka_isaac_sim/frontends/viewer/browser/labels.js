// Writes names over the scene. Each takes the first free spot beside its point, in the order given,
// and one that finds none waits until the view has room for it.

window.showLabels = (() => {
  const HEIGHT = 16; // px, as in labels.css
  const GAP = 4; // px
  const groups = new Map(); // by rank
  const holder = Object.assign(document.createElement("div"), { id: "labels", translate: false });
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = "12px system-ui, sans-serif";
  let drawnFor = "";

  function* spots(width, isAbove) {
    const [first, second] = isAbove ? [-HEIGHT - GAP, GAP] : [GAP, -HEIGHT - GAP];
    yield* [first, second].map((down) => [-width / 2, down]);
    yield* [2 * GAP, -width - 2 * GAP].map((right) => [right, -HEIGHT / 2]);
    for (const down of [first, second]) yield* [0, -width].map((right) => [right, down]);
    yield [-width / 2, first + Math.sign(first) * (HEIGHT + 1)];
  }

  function draw() {
    requestAnimationFrame(draw);
    const { camera, canvas, nodeRefFromName } = window.__viserMutable ?? {};
    const world = nodeRefFromName?.["/world"];
    if (!camera || !canvas || !world) return;
    const view = canvas.getBoundingClientRect();
    const matrices = [camera.matrixWorld, camera.projectionMatrix, world.matrixWorld];
    const subject = JSON.stringify([view, ...matrices.map((each) => each.elements)]);
    if (subject === drawnFor && holder.isConnected) return;
    drawnFor = subject;
    canvas.after(holder);

    const point = camera.position.clone();
    const taken = [];
    const isFree = (x, y, width) =>
      x >= 0 && y >= 0 && x + width <= view.width && y + HEIGHT <= view.height &&
      !taken.some((box) => x < box.x + box.width + 1 && box.x < x + width + 1 &&
        Math.abs(box.y - y) <= HEIGHT);
    const ranked = [...groups].sort(([a], [b]) => a - b).flatMap(([, labels]) => labels);
    for (const [text, position, tone] of ranked) {
      point.set(...position).applyMatrix4(world.matrixWorld).project(camera);
      if (point.z > 1) continue; // behind the camera
      const [x, y] = [((1 + point.x) / 2) * view.width, ((1 - point.y) / 2) * view.height];
      const width = Math.ceil(ruler.measureText(text).width) + 2 * GAP;
      const spot = [...spots(width, position[2] > 0)].find(([a, b]) => isFree(x + a, y + b, width));
      if (spot) taken.push({ x: x + spot[0], y: y + spot[1], width, text, tone });
    }
    holder.replaceChildren(...taken.map(element));
  }

  function element({ x, y, width, text, tone }) {
    const made = Object.assign(document.createElement("span"), { textContent: text });
    made.className = tone;
    Object.assign(made.style, { left: `${x}px`, top: `${y}px`, width: `${width}px` });
    return made;
  }

  draw();
  return (rank, labels) => {
    groups.set(rank, labels);
    drawnFor = "";
  };
})();
