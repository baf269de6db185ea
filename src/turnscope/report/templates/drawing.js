"use strict";
// Painting the chronogram. Times are milliseconds, and spans are flat lists of start, end, start...
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent), [first, last] = data.extent;
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
const style = getComputedStyle(document.documentElement), colour = (name) => style.getPropertyValue("--" + name);
const shown = (layer) => document.querySelector(`#layers [name=${layer}]`)?.checked;
const view = { start: first, length: last - first, left: 0, width: 1, lanes: [] };
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400].map((s) => 1000 * s);
const steepest = data.surprise.reduce((most, [, value]) => Math.max(most, value), 1.05);
const across = (time) => view.left + ((time - view.start) / view.length) * view.width;

function clock(time) {
  const seconds = Math.floor(time / 1000), minutes = Math.floor(seconds / 60);
  const two = (value) => String(value % 60).padStart(2, "0");
  return (minutes < 60 ? minutes : Math.floor(minutes / 60) + ":" + two(minutes)) + ":" + two(seconds);
}

// The place in `edges` of the first span that ends after `time`.
function firstAfter(edges, time) {
  let low = 0, high = edges.length / 2;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (edges[2 * middle + 1] > time) high = middle; else low = middle + 1;
  }
  return 2 * low;
}

// A pixel is as dark as it is full, so the picture is true at any scale and costs no more than its width.
function bars(edges, fill, top, height, faintest = 0.15) {
  const ratio = devicePixelRatio, columns = Math.ceil(view.width * ratio), scale = columns / view.length;
  const cover = new Float32Array(columns + 1);
  for (let at = firstAfter(edges, view.start); edges[at] < view.start + view.length; at += 2) {
    const from = Math.max((edges[at] - view.start) * scale, 0), to = Math.min((edges[at + 1] - view.start) * scale, columns);
    for (let x = Math.floor(from); x < to; x++) cover[x] += Math.min(to, x + 1) - Math.max(from, x);
  }
  pen.fillStyle = fill;
  const level = (x) => Math.min(8, Math.ceil(cover[x] * 8 - 1e-3));
  for (let x = 0, begun = 0; x <= columns; x++) {
    if (x < columns && level(x) === level(begun)) continue;
    if (level(begun) > 0) {
      pen.globalAlpha = faintest + ((1 - faintest) * level(begun)) / 8;
      pen.fillRect(view.left + begun / ratio, top, (x - begun) / ratio, height);
    }
    begun = x;
  }
  pen.globalAlpha = 1;
}

function acts(row, top) {
  for (const [group, { edges, phrases }] of Object.entries(row.acts)) {
    if (group !== "interrupted") bars(edges, colour(group), top, 10, 0.3);
    if (view.length / view.width > 400) continue;
    pen.font = "bold 9px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillStyle = group === "feedback" || group === "question" ? "#fff" : "#000";
    for (let at = firstAfter(edges, view.start); edges[at] < view.start + view.length; at += 2) {
      const from = across(edges[at]), to = across(edges[at + 1]), tag = data.phrases[phrases[at / 2]][0];
      if (group === "interrupted") pen.fillText("▲", to, top + 5);
      else if (to - from > 5.5 * tag.length) pen.fillText(tag, (from + to) / 2, top + 5);
    }
  }
}

function speaker(row, top, height) {
  const above = shown("laughter") ? 6 : 0, below = shown("acts") ? 11 : 0;
  bars(row.speech, colour("speech"), top + (above || 3), height - (above || 3) - (below || 3));
  if (above) bars(row.laughter, colour("laughter"), top, 6, 0.55);
  if (below) acts(row, top + height - 10);
}

function curve(points, low, high, top, height, fill) {
  pen.beginPath();
  pen.moveTo(across(points[0][0]), top + height);
  for (const [time, value] of points) pen.lineTo(across(time), top + (height * (high - value)) / (high - low));
  pen.lineTo(across(points.at(-1)[0]), top + height);
  pen.fillStyle = fill;
  pen.fill();
}

function lanes() {
  const height = (data.rows.length > 12 ? 20 : data.rows.length > 4 ? 26 : 32) + (shown("acts") ? 8 : 0);
  const found = data.rows.map((row) => ({ label: row.name, row, height, paint: (top) => speaker(row, top, height) }));
  const add = (label, height, paint, points) => found.push({ label, height, paint, points });
  // Each window counts at its middle, and the curve is held level out to both ends.
  const hot = data.hot.length ? [[first, data.hot[0][1]], ...data.hot, [last, data.hot.at(-1)[1]]] : [];
  if (data.overlap.length) add("two or more", 14, (top) => bars(data.overlap, colour("soft"), top + 2, 10));
  if (shown("hot")) add("hot spots", 36, (top) => curve(hot, 0, 1, top, 36, colour("hot")), data.hot);
  if (shown("surprise")) add("surprise", 44, (top) => curve(data.surprise, 1, steepest, top, 44, "#8d9aab"), data.surprise);
  let top = 0;
  for (const lane of found) [lane.top, top] = [top, top + lane.height + 2];
  return found;
}

function shortened(text, room) {
  const letters = [...text];
  while (letters.length > 1 && pen.measureText(letters.join("")).width > room) letters.splice(-2, 2, "…");
  return letters.join("");
}

function paint(playhead) {
  const width = canvas.clientWidth, font = "13px system-ui, sans-serif", ratio = devicePixelRatio;
  view.lanes = lanes();
  const bottom = view.lanes.at(-1).top + view.lanes.at(-1).height, size = [width * ratio, (bottom + 22) * ratio].map(Math.round);
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, bottom + 22);
  [pen.font, pen.textBaseline, pen.textAlign] = [font, "middle", "right"];
  view.left = Math.ceil(Math.min(0.22 * width, Math.max(...view.lanes.map((lane) => pen.measureText(lane.label).width)))) + 10;
  view.width = Math.max(1, width - view.left);
  for (const lane of view.lanes) {
    pen.fillStyle = colour(lane.row ? "ink" : "soft");
    pen.fillText(shortened(lane.label, view.left - 10), view.left - 10, lane.top + lane.height / 2);
  }
  const step = TICKS.find((step) => step * view.width >= view.length * 80) ?? TICKS.at(-1);
  [pen.textAlign, pen.fillStyle] = ["center", colour("soft")];
  for (let time = Math.ceil(view.start / step) * step; time <= view.start + view.length; time += step) {
    pen.fillRect(across(time), bottom, 1, 4);
    if (across(time) < width - 22) pen.fillText(clock(time), across(time), bottom + 14);
  }
  pen.save();
  pen.beginPath();
  pen.rect(view.left, 0, view.width, bottom);
  pen.clip();
  for (const lane of view.lanes) {
    pen.fillStyle = colour("paper");
    pen.fillRect(view.left, lane.top, view.width, lane.height);
    lane.paint(lane.top);
  }
  bars(data.holes, colour("hole"), 0, bottom);
  pen.fillStyle = "#000";
  if (playhead !== null) pen.fillRect(across(playhead) - 1, 0, 2, bottom);
  pen.restore();
}
