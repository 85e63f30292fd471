"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
let selected = null;

// Strings become text nodes, so nothing from the project is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => byId(id).replaceChildren(fill(new DocumentFragment(), {}, children));

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const isThread = (pool) => pool.kind === "thread" || pool.kind === "async";
const placeOf = (item) => (item.file ? `${item.file}:${item.line}` : "");
const place = (item) => html("span", { class: "place" }, placeOf(item));

// The picture: a row for each pool, with its submitters on the left and its blocking calls on the right.

const layout = { width: 1200, callers: 335, left: 385, right: 895, calls: 975, box: 58, line: 16, gap: 12 };
const mostFunctions = 6;

function functionsIn(mentions) {
  const names = [...new Set(mentions.map((each) => each.function))];
  const kept = names.length > mostFunctions ? mostFunctions - 1 : names.length;
  return kept < names.length ? [...names.slice(0, kept), `and ${names.length - kept} more`] : names;
}

// The end of a qualified name says the most. The whole of it is the tooltip.
function label(text, room, attributes) {
  const letters = [...text];
  const shown = letters.length > room ? `…${letters.slice(1 - room).join("")}` : text;
  return svg("text", attributes, shown, shown !== text && svg("title", {}, text));
}

function link(x1, y1, x2, y2, kind) {
  const middle = (x1 + x2) / 2;
  return svg("path", { class: kind, d: `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${x2},${y2}` });
}

function drawBox(pool, y) {
  const { left, right, box } = layout;
  const findings = pool.findings.length ? ` · ${counted(pool.findings.length, "finding")}` : "";
  const node = svg("g",
    { class: `pool ${isThread(pool) ? "thread" : pool.queue}`, role: "button", tabindex: 0,
      "aria-pressed": pool === selected },
    svg("rect", { x: left, y: y - box / 2, width: right - left, height: box, rx: isThread(pool) ? 16 : 4 }),
    label(pool.label, 60, { class: "label", x: left + 12, y: y - 11 }),
    label(pool.summary, 80, { x: left + 12, y: y + 5 }),
    label(placeOf(pool) + findings, 78, { class: "summary", x: left + 12, y: y + 21 }));
  node.addEventListener("click", () => select(pool));
  node.addEventListener("keydown", (event) => event.key === "Enter" && select(pool));
  return node;
}

function drawWait(from, to) {
  const reach = layout.right + Math.min(90, 45 + Math.abs(to - from) / 10);
  const d = `M${layout.right},${from + 16} C${reach},${from + 16} ${reach},${to - 16} ${layout.right + 3},${to - 16}`;
  return svg("path", { class: "waits", d });
}

function drawPicture(pools) {
  const { callers, left, right, calls, line } = layout;
  const parts = [
    svg("marker", { id: "arrow", viewBox: "0 0 6 6", refX: 5, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" },
      svg("path", { d: "M0,0 L6,3 L0,6 Z" })),
    svg("text", { class: "heading caller", x: callers, y: 14 }, "FED OR STARTED BY"),
    svg("text", { class: "heading", x: calls, y: 14 }, "BLOCKS ON"),
  ];
  const middles = new Map();
  let top = 24;
  for (const pool of pools) {
    const submitters = functionsIn(pool.submitters), blockers = functionsIn(pool.blocks_on);
    const height = Math.max(layout.box, line * submitters.length, line * blockers.length);
    const y = top + height / 2;
    const spread = (names, draw) => names.map((name, index) => draw(name, y + line * (index - (names.length - 1) / 2)));
    parts.push(
      spread(submitters, (name, at) =>
        [label(name, 48, { class: "caller", x: callers, y: at + 4 }), link(callers + 6, at, left, y, "feeds")]),
      spread(blockers, (name, at) =>
        [label(name, 32, { x: calls, y: at + 4 }), link(right, y, calls - 6, at, "blocks")]),
      drawBox(pool, y));
    middles.set(pool.id, y);
    top += height + layout.gap;
  }
  for (const pool of pools)
    for (const id of new Set(pool.waits_on.map((wait) => wait.id)))
      if (middles.has(id)) parts.push(drawWait(middles.get(pool.id), middles.get(id)));
  return svg("svg", { viewBox: `0 0 ${layout.width} ${top}` }, parts);
}

// The selected pool, and the findings.

function describePool(pool) {
  const list = (heading, items, name = (each) => each.function) => items.length > 0 &&
    [html("h3", {}, heading), html("ul", {}, items.map((each) => html("li", {}, name(each), " ", place(each))))];
  return [
    html("h2", {}, pool.label),
    html("div", {}, pool.summary, pool.type && `, of type ${pool.type}`, " ", place(pool)),
    list(isThread(pool) ? "Started by" : "Fed by", pool.submitters),
    list("Blocks on", pool.blocks_on),
    list("Waits on", pool.waits_on, (wait) => `${data.pools[wait.id].label}, in ${wait.function}`),
  ];
}

function describeFinding(finding) {
  const source = (step) => step.source && html("pre", {}, step.source);
  const describeStep = (step) => html("li", {}, step.message,
    placeOf(step) !== placeOf(finding) && [" ", place(step), source(step)]);
  return html("details", { class: "finding" },
    html("summary", {}, html("span", { class: "check" }, finding.check), finding.message, place(finding)),
    source(finding),
    html("ol", {}, finding.notes.map(describeStep)));
}

// Filtering.

const searchable = (...texts) => texts.flat(Infinity).join("\n").toLowerCase();

function update() {
  const words = byId("text").value.toLowerCase().split(/\s+/), check = byId("check").value;
  const hasWords = (item) => words.every((word) => item.text.includes(word));
  const hasCheck = (finding) => !check || finding.check === check;
  const pools = data.pools.filter((pool) =>
    (byId("threads").checked || !isThread(pool)) && hasWords(pool) && (!check || pool.findings.some(hasCheck)));
  if (!pools.includes(selected)) selected = null;
  const findings = (selected ?? data).findings.filter((each) => hasCheck(each) && (selected || hasWords(each)));

  show("pool-count", `${pools.length} of ${data.pools.length}`);
  show("picture", pools.length > 0 && drawPicture(pools));
  show("selection", selected && describePool(selected));
  show("finding-count", `${findings.length} of ${data.findings.length}`);
  show("findings", findings.map((each) => each.node));
}

function select(pool) {
  selected = pool === selected ? null : pool;
  update();
  if (selected) byId("selection").scrollIntoView({ block: "nearest" });
}

function start() {
  for (const pool of data.pools) {
    const mentions = [...pool.submitters, ...pool.blocks_on].map((each) => [each.function, each.file]);
    pool.text = searchable(pool.label, pool.type, pool.summary, placeOf(pool), mentions);
    pool.findings = [];
  }
  const counts = new Map();
  for (const finding of data.findings) {
    const steps = [finding, ...finding.notes].map((step) => [step.message, placeOf(step), step.source]);
    finding.text = searchable(finding.check, steps, finding.pools.map((id) => data.pools[id].label));
    finding.node = describeFinding(finding);
    for (const id of finding.pools) data.pools[id].findings.push(finding);
    counts.set(finding.check, (counts.get(finding.check) ?? 0) + 1);
  }
  for (const check of [...counts.keys()].sort())
    byId("check").append(html("option", { value: check }, `${check} (${counts.get(check)})`));

  const threads = data.pools.filter(isThread).length;
  document.title = `Thread pools in ${data.project}`;
  show("title", document.title);
  show("totals",
    `${counted(data.pools.length - threads, "pool")}, ${counted(threads, "other thread")}, `,
    counted(data.findings.length, "finding"),
    data.accepted > 0 && `; ${data.accepted} accepted earlier and not shown`);
  show("problems", data.problems.map((problem) => html("li", {}, problem)));
  byId("incomplete").hidden = data.problems.length === 0;

  // In a large project, plain threads would bury the pools.
  byId("threads").checked = threads <= 12 || threads === data.pools.length;
  for (const id of ["text", "check", "threads"]) byId(id).addEventListener("input", update);
  byId("clear").addEventListener("click", () => {
    byId("text").value = byId("check").value = "";
    selected = null;
    update();
  });
  update();
}

start();
