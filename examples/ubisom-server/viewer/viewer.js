// Polls /state and draws it. Whatever comes from the server enters the page as text, never as markup.

const POLL_MS = 250;
const RETRY_MS = 1000;
const VIRIDIS = [0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151, 0xfde725];
const INK = [0xf7fafc, 0xc9ddec, 0x86b4d6, 0x4482b8, 0x1f4e8c, 0x0b1f45];
const CURVES = {
  error: "Error: the mean distance to the winner",
  utility: "Utility: the share of units lately moved",
  drift: "Drift: the error and the idle units, blended",
  rate: "Learning rate",
  radius: "Radius, as a share of the diagonal",
};

const byId = (id) => document.getElementById(id);
const whole = (x) => Math.round(x).toLocaleString("en-US");
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 6 });

/** `x`, with the digits that tell it from a number `resolution` away. */
function short(x, resolution = Math.abs(x) / 100) {
  const digits = Math.ceil(Math.log10(Math.abs(x) / resolution) || 0) + 1;
  return String(Number(x.toPrecision(Math.min(Math.max(digits, 2), 9))));
}

function extremes(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function html(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function colourAt(palette, share) {
  const at = share * (palette.length - 1);
  const i = Math.min(Math.floor(at), palette.length - 2);
  return [16, 8, 0].map((shift) => {
    const [from, to] = [palette[i], palette[i + 1]].map((colour) => (colour >> shift) & 255);
    return from + (to - from) * (at - i);
  });
}

/** A cell for each unit, over a colour scale. */
class HeatMap {
  constructor({ rows, cols }, palette, description) {
    Object.assign(this, { rows, cols, palette, values: [] });
    this.canvas = Object.assign(html("canvas", ""), { width: cols, height: rows });
    Object.assign(this.canvas, { role: "img", ariaLabel: description });
    this.canvas.onpointermove = (event) => this.point(event);
    this.overlay = svg("svg", { viewBox: `0 0 ${cols} ${rows}`, preserveAspectRatio: "none" });
    const cells = html("div", "cells", this.canvas, this.overlay);
    const aspect = Math.min(Math.max(cols / rows, 1 / 4), 8);
    Object.assign(cells.style, { aspectRatio: aspect, maxWidth: `${aspect * 480}px` });
    const bar = html("i", "");
    const stops = palette.map((colour) => `#${colour.toString(16).padStart(6, "0")}`);
    bar.style.background = `linear-gradient(to right, ${stops})`;
    this.ends = [html("span", ""), html("span", "")];
    this.node = html("div", "", cells, html("div", "scale", this.ends[0], bar, this.ends[1]));
  }

  draw(values) {
    const [least, most] = extremes(values);
    const image = new ImageData(this.cols, this.rows);
    values.forEach((value, unit) => {
      const share = most > least ? (value - least) / (most - least) : 0;
      image.data.set([...colourAt(this.palette, share), 255], 4 * unit);
    });
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    [least, most].forEach((end, i) => (this.ends[i].textContent = short(end, (most - least) / 50)));
    this.values = values;
  }

  drawTrail(units) {
    const centres = units.map((unit) => [(unit % this.cols) + 0.5, Math.floor(unit / this.cols) + 0.5]);
    const marks = centres.slice(1).map(([x2, y2], i) => {
      const [x1, y1] = centres[i];
      return svg("line", { x1, y1, x2, y2, opacity: 0.8 * ((i + 2) / centres.length) ** 2 });
    });
    for (const [cx, cy] of centres.slice(-1)) {
      const r = Math.max(0.35, Math.max(this.cols, this.rows) / 80);
      marks.push(svg("circle", { class: "winner", cx, cy, r }));
    }
    this.overlay.replaceChildren(...marks);
  }

  point({ offsetX, offsetY }) {
    const x = Math.floor((offsetX / this.canvas.clientWidth) * this.cols);
    const y = Math.floor((offsetY / this.canvas.clientHeight) * this.rows);
    this.canvas.title = `x ${x}, y ${y}: ${this.values[y * this.cols + x] ?? ""}`;
  }
}

/** A few round numbers from `least` to `most`. */
function ticks(least, most) {
  const rough = (most - least) / 5;
  const step = [1, 2, 5, 10].map((k) => k * 10 ** Math.floor(Math.log10(rough))).find((s) => s >= rough);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, i) => (first + i) * step);
}

function chart(name, state) {
  const box = { left: 48, right: 365, top: 8, bottom: 140 };
  const points = state.curves[name].map((value, i) => [state.first_sample + i * state.stride, value]);
  if (name in state.latest) points.push([state.steps - 1, state.latest[name]]);
  const node = svg("svg", { class: "chart", viewBox: "0 0 385 160", role: "img", "aria-label": name });
  if (points.length === 0) {
    node.append(svg("text", { x: box.left, y: 80 }, "No step has been taken yet."));
    return node;
  }

  const start = points[0][0];
  const end = Math.max(state.steps, start + 5);
  const [least, most] = extremes(points.map(([, value]) => value));
  const margin = Math.max((most - least) / 20, most / 1000, 1e-9);
  const [low, high] = [Math.max(least - margin, 0), most + margin];
  const x = (step) => box.left + ((step - start) / (end - start)) * (box.right - box.left);
  const y = (value) => box.bottom - ((value - low) / (high - low)) * (box.bottom - box.top);
  for (const value of ticks(low, high)) {
    node.append(
      svg("line", { class: "grid", x1: box.left, x2: box.right, y1: y(value), y2: y(value) }),
      svg("text", { x: box.left - 5, y: y(value) + 4, "text-anchor": "end" }, short(value, margin)),
    );
  }
  for (const step of ticks(start, end)) {
    node.append(svg("text", { x: x(step), y: 155, "text-anchor": "middle" }, compact.format(step)));
  }
  for (const step of state.reorders.filter((each) => each >= start)) {
    const line = { class: "reorder", x1: x(step), x2: x(step), y1: box.top, y2: box.bottom };
    node.append(svg("line", line, svg("title", {}, `Ordering began again at step ${whole(step)}`)));
  }
  const path = points.map(([step, value]) => `${x(step).toFixed(1)},${y(value).toFixed(1)}`);
  node.append(svg("polyline", { class: "curve", points: path.join(" ") }));
  return node;
}

const figure = (caption, content) => html("figure", "", html("figcaption", "", caption), content);

/** The pictures of one run of the server. */
class Board {
  constructor(about, run) {
    Object.assign(this, { about, run, planes: [], paces: [] });
    const features = `${whole(about.features)} feature${about.features === 1 ? "" : "s"}`;
    byId("about").textContent = `${about.rows} x ${about.cols} units of ${features}, on ${about.device}`;
    this.uMatrix = new HeatMap(about, VIRIDIS, "The U-matrix");
    this.hits = new HeatMap(about, INK, "The hits");
    byId("u-matrix").replaceChildren(this.uMatrix.node);
    byId("hits").replaceChildren(this.hits.node);
  }

  draw(state) {
    this.drawFigures(state);
    this.uMatrix.draw(state.u_matrix);
    this.uMatrix.drawTrail(state.trail);
    this.hits.draw(state.hits);
    this.drawPlanes(state);
    byId("curves").replaceChildren(
      ...Object.entries(CURVES).map(([name, caption]) => figure(caption, chart(name, state))),
    );
  }

  drawFigures({ steps, ordering, reorder_count, latest }) {
    const now = performance.now() / 1000;
    this.paces = [...this.paces.slice(-8), [now, steps]];
    const [then, before] = this.paces[0];
    byId("steps").textContent = whole(steps);
    byId("pace").textContent = now > then ? whole((steps - before) / (now - then)) : "-";
    byId("phase").textContent = ordering ? "ordering" : "learning";
    byId("reorders").textContent = whole(reorder_count);
    for (const name of ["error", "utility", "drift"]) {
      byId(name).textContent = name in latest ? short(latest[name]) : "-";
    }
  }

  drawPlanes({ planes, first_plane: first, page_planes: page }) {
    const { features, feature_names: names } = this.about;
    if (first !== this.firstPlane) {
      this.firstPlane = first;
      const captions = planes.map((_, i) => names[first + i] || `Feature ${first + i}`);
      this.planes = captions.map((caption) => new HeatMap(this.about, VIRIDIS, caption));
      byId("planes").replaceChildren(...captions.map((each, i) => figure(each, this.planes[i].node)));
      byId("pages").hidden = features <= page;
      byId("page").textContent = `${first + 1} to ${first + planes.length} of ${whole(features)}`;
      for (const [id, target] of [["previous", first - page], ["next", first + page]]) {
        byId(id).disabled = target < 0 || target >= features;
        byId(id).onclick = () => ask({ plane: target });
      }
    }
    planes.forEach((values, i) => this.planes[i].draw(values));
  }
}

const wanted = { span: byId("span").value, plane: 0 };
let board = null;
let paused = false;
let asked = true;

/** Changes what is wanted, and has it fetched even while paused. */
function ask(changes) {
  Object.assign(wanted, changes);
  asked = true;
}

class TokenNeeded extends Error {}

async function fetchJson(route) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(route, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(30_000),
  });
  if (response.status === 401) throw new TokenNeeded(token ? "That is not the token." : "");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function complain(text, needsToken = false) {
  Object.assign(byId("trouble"), { textContent: text, hidden: !text });
  byId("login").hidden = !needsToken;
  byId("live").classList.toggle("stale", Boolean(text) || needsToken);
}

async function refresh() {
  asked = false;
  let state;
  try {
    state = await fetchJson(`state?${new URLSearchParams(wanted)}`);
    if (state.run !== board?.run) board = new Board(await fetchJson("about"), state.run);
  } catch (error) {
    if (error instanceof TokenNeeded) complain(error.message, true);
    else complain(`The server does not answer, and is being tried again. (${error.message})`);
    return false;
  }
  board.draw(state);
  byId("live").hidden = false;
  complain("");
  return true;
}

async function poll() {
  const started = performance.now();
  const fine = asked || !(paused || document.hidden) ? await refresh() : true;
  // A large map is asked for less often, which leaves the server most of its time.
  setTimeout(poll, fine ? Math.max(POLL_MS, performance.now() - started) : RETRY_MS);
}

function keepToken(token) {
  // A header can carry nothing else, and a token has nothing else.
  sessionStorage.setItem("token", token.trim().replace(/[^!-~]/g, "?"));
  ask({});
}

byId("span").onchange = ({ target }) => ask({ span: target.value });
byId("pause").onclick = ({ target }) => {
  paused = !paused;
  target.textContent = paused ? "Go on" : "Pause";
};
byId("login").onsubmit = (event) => {
  event.preventDefault();
  keepToken(event.target.token.value);
};
if (location.hash.startsWith("#token=")) {
  keepToken(location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname);
}
poll();
