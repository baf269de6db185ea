// Moving about in the chronogram.
const pan = byId("pan"), tip = byId("tip"), whole = last - first, fingers = new Map();
const timeAt = (event) => view.start + ((event.offsetX - view.left) / view.width) * view.length;
const SHORTEST = Math.min(4000, whole);
let waiting = false, dragged = 0, clicked = 0;

function draw() {
  paint(player.time);
  pan.style.width = view.width + "px";
  pan.disabled = view.length >= whole;
  pan.value = pan.disabled ? 0 : (view.start - first) / (whole - view.length);
  canvas.style.cursor = tracks.length ? "pointer" : pan.disabled ? "" : "grab";
  if (byId("act-key")) byId("act-key").hidden = !shown("acts");
}

function redraw() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    if (player.playing) {
      const end = view.start + view.length, wasInView = player.time <= end;
      followSound();
      show(wasInView && player.time > end ? player.time : view.start, view.length);
    }
    draw();
  });
}

function show(from, length) {
  view.length = Math.min(whole, Math.max(SHORTEST, length));
  view.start = Math.max(first, Math.min(from, last - view.length));
  redraw();
}

// `anchor` is the time that stays put.
function zoom(factor, anchor = view.start + view.length / 2) {
  const length = Math.min(whole, Math.max(SHORTEST, view.length * factor));
  show(anchor - ((anchor - view.start) * length) / view.length, length);
}

function describe(lane, time) {
  const slack = (3 * view.length) / view.width, words = [];
  const holding = (edges) => {
    const at = firstAfter(edges, time - slack);
    return edges[at] <= time + slack ? at / 2 : -1;
  };
  if (lane.points) {
    const [, value] = lane.points.find(([at]) => at >= time) ?? lane.points.at(-1);
    words.push(lane.points === data.hot ? `chance ${Math.round(100 * value)}%` : `perplexity ${value.toFixed(2)}`);
  } else if (lane.row) {
    if (shown("laughter") && holding(lane.row.laughter) >= 0) words.push("laughs");
    for (const { edges, phrases } of shown("acts") ? Object.values(lane.row.acts) : []) {
      if (holding(edges) >= 0) words.push(data.phrases[phrases[holding(edges)]][1]);
    }
  }
  return [clock(time), lane.label, ...words].join(" · ");
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  fingers.set(event.pointerId, event.clientX);
  dragged = fingers.size > 1 ? Infinity : 0;
};
canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
canvas.onpointerleave = () => (tip.hidden = true);
canvas.onpointermove = (event) => {
  const before = fingers.get(event.pointerId), other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
  const lane = view.lanes.findLast((lane) => lane.top <= event.offsetY);
  tip.hidden = before !== undefined || !lane || event.offsetX < view.left;
  if (!tip.hidden) {
    tip.textContent = describe(lane, timeAt(event));
    tip.style.left = Math.max(0, Math.min(event.offsetX + 12, canvas.clientWidth - tip.offsetWidth)) + "px";
    tip.style.top = event.offsetY + 18 + "px";
  }
  if (before === undefined) return;
  fingers.set(event.pointerId, event.clientX);
  dragged += Math.abs(event.clientX - before);
  if (other === undefined) show(view.start - ((event.clientX - before) * view.length) / view.width, view.length);
  else zoom((Math.abs(before - other) + 1) / (Math.abs(event.clientX - other) + 1), timeAt(event));
};
canvas.onclick = (event) => {
  // A moment's wait tells a click from the first half of a double click.
  const time = timeAt(event);
  clearTimeout(clicked);
  if (dragged < 4 && event.detail < 2 && event.offsetX >= view.left) clicked = setTimeout(() => (listen(time), redraw()), 220);
};
canvas.ondblclick = (event) => zoom(0.25, timeAt(event));
canvas.addEventListener("wheel", (event) => {
  const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (!sideways && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  if (sideways) show(view.start + (event.deltaX * view.length) / view.width, view.length);
  else zoom(Math.exp(Math.max(-40, Math.min(40, event.deltaY)) / 100), timeAt(event));
}, { passive: false });

const toggle = () => (player.playing ? stopListening() : listen(player.time !== null && player.time < last ? player.time : view.start), redraw());
const step = (share) => show(view.start + share * view.length, view.length);
const KEYS = { ArrowLeft: () => step(-0.2), ArrowRight: () => step(0.2), "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), " ": toggle };
canvas.onkeydown = (event) => {
  if (!(event.key in KEYS) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
byId("in").onclick = () => zoom(0.5);
byId("out").onclick = () => zoom(2);
byId("all").onclick = () => show(first, whole);
if (tracks.length) byId("play").onclick = toggle;
pan.oninput = () => show(first + pan.value * (whole - view.length), view.length);
byId("layers").onchange = window.onresize = redraw;
for (const button of document.querySelectorAll(".moments button")) {
  const from = 1000 * button.dataset.start, to = 1000 * button.dataset.end, margin = Math.max(5000, (to - from) / 4);
  button.onclick = () => {
    show(from - margin, to - from + 2 * margin);
    listen(from, to + 2000);
    canvas.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
}
window.onbeforeprint = () => (document.querySelector("details").open = true);

byId("still").remove();
for (const element of [canvas, pan, byId("controls"), byId("layers")]) element.hidden = false;
draw();
