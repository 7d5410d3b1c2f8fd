"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);
const DARKEST = data.unit === "nats" ? 14 : 20;
const CONTEXT = 8; // words on each side in a concordance line
const collator = new Intl.Collator(undefined, { numeric: true });

// Strings become text nodes, so nothing that a user wrote is ever read as markup.
function make(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "polyline", "circle"].includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) node.append(child);
  return node;
}
const indices = length => Array.from({ length }, (_, index) => index);

// ---- Text

function shaded(form, value, kind = "") {
  if (value == null) return make("span", { class: `word ${kind}` }, form);
  const style = `--level: ${Math.min(1, value / DARKEST).toFixed(2)}`;
  const facts = { style, title: `${value} ${data.unit}`, "data-value": value.toFixed(1) };
  return make("span", { class: `word ${kind}`, ...facts }, form);
}

function wordNodes(passage, marks, first = 0, stop = passage.words.length) {
  const members = new Set(marks.flatMap(mark => mark.members));
  const joined = new Set(marks.flatMap(({ members: own }) => indices(own.at(-1) - own[0]).map(n => own[0] + n + 1)));
  return passage.words.slice(first, stop).map((piece, step) => {
    const index = first + step, form = piece.trimStart(), inside = joined.has(index);
    const kind = members.has(index) ? "member" : inside ? "gap" : "";
    const line = kind === "member" && members.has(index - 1) ? "member" : "gap";
    const space = form === piece || step === 0 ? "" : inside ? make("span", { class: line }, " ") : " ";
    return [space, shaded(form, passage.values[index], kind)];
  });
}

function profile(values) {
  if (values.some(value => value == null)) return "";
  const top = Math.max(DARKEST, ...values);
  const points = values.map((value, index) => [4 + 14 * index, 21 - (18 * value) / top]);
  const size = { width: 14 * values.length - 6, height: 24 };
  return make("svg", { ...size, role: "img", "aria-label": `surprisal ${values.join(", ")}` },
    make("polyline", { points: points.join(" ") }), points.map(([cx, cy]) => make("circle", { cx, cy, r: 1.7 })));
}

function figures(mark) {
  const slope = mark.slope == null ? null : `slope ${mark.slope > 0 ? "+" : ""}${mark.slope.toFixed(1)}`;
  const shares = ["confidence", "idiomatic"].map(name => mark[name] == null ? null : `${name} ${mark[name].toFixed(2)}`);
  return [slope, mark.category, ...shares].filter(Boolean).join(" · ");
}

function passageNode(passage) {
  const words = wordNodes(passage, passage.marks);
  const marks = passage.marks.map(mark => {
    const light = on => () => mark.members.forEach(index => words[index][1].classList.toggle("lit", on));
    const events = { onfocus: light(true), onblur: light(false), onmouseenter: light(true), onmouseleave: light(false) };
    return make("li", { tabindex: 0, ...events }, make("b", { dir: "auto" }, mark.name),
      profile(mark.members.map(index => passage.values[index])), make("span", { class: "figures" }, figures(mark)));
  });
  return make("section", { class: "passage" }, make("span", { class: "place" }, String(passage.text)),
    make("p", { class: "line", dir: "auto" }, words), marks.length ? make("ul", { class: "marks" }, marks) : "");
}

function textView() {
  let lines;
  return {
    name: "Text", unit: "passages", size: 50,
    matching(query) {
      lines ??= data.passages.map(each => [each.words.join(""), ...each.marks.map(mark => mark.name)].join("\n").toLowerCase());
      return indices(lines.length).filter(index => lines[index].includes(query));
    },
    draw: shown => shown.map(index => passageNode(data.passages[index])),
  };
}

// ---- Tables. A column has a name and cells, which sort and filter; `node` may draw them otherwise.

const cellText = (column, row) => {
  const cell = column.cells[row];
  return cell == null ? "" : typeof cell === "number" ? cell.toFixed(column.digits ?? 0) : cell;
};
const cellNumber = (column, row) => (column.cells[row] ?? "") === "" ? NaN : Number(column.cells[row]);

function comparison(columns, query) {
  const test = ({ name }) => query.startsWith(name.toLowerCase()) && query.slice(name.length).match(/^\s*(<=|>=|<|>|=)\s*(.+)$/);
  const column = columns.find(test);
  if (!column) return null;
  const [, sign, limit] = test(column);
  if (!column.numeric) return row => cellText(column, row).toLowerCase() === limit;
  return row => {
    const gap = cellNumber(column, row) - Number(limit);
    return (sign.includes("<") && gap < 0) || (sign.includes(">") && gap > 0) || (sign.includes("=") && gap === 0);
  };
}

function tableView(name, unit, columns) {
  const height = columns[0].cells.length;
  let order = indices(height), sorted = null, sign = 1, lines;

  function sortBy(column) {
    [sorted, sign] = [column, sorted === column ? -sign : 1];
    const distinct = column.numeric ? [] : [...new Set(column.cells)].sort(collator.compare);
    const rank = new Map(distinct.map((cell, place) => [cell, cell ? place : NaN]));
    const keys = column.cells.map((cell, row) => column.numeric ? cellNumber(column, row) : rank.get(cell));
    order = indices(height).sort((a, b) => isNaN(keys[a]) - isNaN(keys[b]) || sign * (keys[a] - keys[b]) || a - b);
    refilter();
    byId("content").querySelector("[aria-sort] button").focus();
  }

  function cell(column, row) {
    const text = cellText(column, row);
    const kind = column.kind ?? (column.numeric ? "number" : text.length > 40 ? "long" : null);
    return make("td", { class: kind }, column.node ? column.node(row) : make("bdi", {}, text));
  }

  return {
    name, unit, size: 100,
    matching(query) {
      if (!query) return order;
      const searched = columns.filter(column => !column.digits);
      lines ??= indices(height).map(row => searched.map(column => cellText(column, row)).join("\n").toLowerCase());
      return order.filter(comparison(columns, query) ?? (row => lines[row].includes(query)));
    },
    draw(shown) {
      const headers = columns.map(column => {
        const state = column === sorted ? (sign > 0 ? "ascending" : "descending") : null;
        return make("th", { scope: "col", "aria-sort": state, class: column.kind ?? (column.numeric ? "number" : null) },
          make("button", { onclick: () => sortBy(column) }, column.name));
      });
      const rows = shown.map(row => make("tr", {}, columns.map(column => cell(column, row))));
      return [make("table", {}, make("thead", {}, make("tr", {}, headers)), make("tbody", {}, rows))];
    },
  };
}

// ---- Concordances

function concordance(lines, more) {
  const column = (name, kind, node) => ({ name, kind, node, cells: lines.map(line => line[name]) });
  const match = column("match", "node", row => lines[row].node());
  return tableView("Concordance", "lines", [column("expression"), column("left", "left"), match, column("right", "right"), ...more]);
}

function ofPassages() {
  const lines = data.passages.flatMap(passage => passage.marks.map(mark => {
    const first = mark.members[0], stop = mark.members.at(-1) + 1;
    const words = (from, to) => passage.words.slice(Math.max(0, from), to).join("");
    const context = { left: words(first - CONTEXT, first), match: words(first, stop), right: words(stop, stop + CONTEXT) };
    return { expression: mark.name, ...context, node: () => wordNodes(passage, [mark], first, stop), passage, mark };
  }));
  const slope = { name: "slope", numeric: true, digits: 1, cells: lines.map(line => line.mark.slope) };
  return concordance(lines, [slope, { name: "text", numeric: true, cells: lines.map(line => line.passage.text) }]);
}

function ofExamples() {
  const named = start => data.columns.filter(column => column.name.startsWith(start));
  const [examples, places] = [named("example_"), named("place_")];
  const lines = data.columns[0].cells.flatMap((expression, row) => examples.flatMap((column, turn) => {
    const [left, ...inner] = column.cells[row].split(/[⟦⟧]/), right = inner.pop();
    const node = () => inner.map((piece, index) => make("span", { class: index % 2 ? "gap" : "member" }, piece));
    return inner.length ? [{ expression, left, match: inner.join(""), right, node, place: places[turn].cells[row] }] : [];
  }));
  return concordance(lines, [{ name: "place", kind: "place", cells: lines.map(line => line.place) }]);
}

// ---- The judge's queue

function decisionColumn() {
  const cells = data.columns[0].cells.map(() => "");
  let unsaved = false;
  const tally = () => { byId("decided").textContent = `${cells.filter(Boolean).length} decided (keys: A, R, ↑, ↓)`; };

  function decide(row, choice, holder) {
    [cells[row], unsaved] = [choice, true];
    for (const button of holder.children) button.setAttribute("aria-pressed", button.value === choice);
    tally();
  }

  function node(row) {
    const holder = make("span", {}, ["accept", "reject"].map(value => make("button", {
      value, "aria-pressed": cells[row] === value, onclick: () => decide(row, cells[row] === value ? "" : value, holder),
    }, value)));
    holder.onkeydown = event => {
      const choice = { a: "accept", r: "reject" }[event.key.toLowerCase()];
      if (event.ctrlKey || event.metaKey || event.altKey || !(choice || /^Arrow(Up|Down)$/.test(event.key))) return;
      if (choice) decide(row, choice, holder);
      holder.closest("tr")[event.key === "ArrowUp" ? "previousSibling" : "nextSibling"]?.querySelector("button").focus();
      event.preventDefault();
    };
    return holder;
  }

  byId("save").onclick = () => {
    const roles = Object.entries(data.roles);
    const quoted = text => /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    const rows = indices(cells.length).filter(row => cells[row])
      .map(row => [...roles.map(([, place]) => quoted(cellText(data.columns[place], row))), cells[row]]);
    const lines = [[...roles.map(([role]) => role), "label"], ...rows].map(row => `${row.join("\t")}\n`);
    make("a", { href: URL.createObjectURL(new Blob(lines)), download: "decisions.tsv" }).click();
    unsaved = false;
  };
  window.onbeforeunload = event => { if (unsaved) event.preventDefault(); };
  byId("review").hidden = false;
  tally();
  return { name: "decision", cells, node };
}

// ---- The frame around the views

const views = [];
if (data.passages.length) views.push(textView());
if (data.passages.some(passage => passage.marks.length)) views.push(ofPassages());
const columns = data.columns.filter(column => data.job !== "discover" || !/^(example|place)_\d$/.test(column.name));
views.push(tableView("Table", "rows", data.job === "judge" ? [decisionColumn(), ...columns] : columns));
if (data.job === "discover") views.push(ofExamples());

let view, matches, page;
const hasValues = data.passages.some(passage => passage.values.some(value => value != null));

function turnTo(number) {
  const last = Math.max(0, Math.ceil(matches.length / view.size) - 1);
  page = Math.min(Math.max(number, 0), last);
  const first = page * view.size, shown = matches.slice(first, first + view.size);
  byId("content").replaceChildren(...view.draw(shown));
  const range = shown.length ? `${(first + 1).toLocaleString("en")}–${(first + shown.length).toLocaleString("en")} of ` : "";
  byId("count").textContent = `${range}${matches.length.toLocaleString("en")} ${view.unit}`;
  byId("previous").setAttribute("aria-disabled", page === 0);
  byId("next").setAttribute("aria-disabled", page === last);
}

function refilter() {
  matches = view.matching(byId("filter").value.trim().toLowerCase());
  turnTo(0);
}

function choose(chosen) {
  view = chosen;
  views.forEach((each, place) => byId("views").children[place].setAttribute("aria-pressed", each === view));
  byId("legend").hidden = !hasValues || view.name === "Table";
  refilter();
}

byId("views").append(...views.map(each => make("button", { onclick: () => choose(each) }, each.name)));
byId("views").hidden = views.length < 2;
byId("scale").append(`Surprisal in ${data.unit} `, ...indices(5).map(step =>
  make("span", { class: "word", style: `--level: ${step / 4}` }, `${(step * DARKEST) / 4}${step === 4 ? "+" : ""}`)));
byId("numbers").onchange = event => byId("content").classList.toggle("numbers", event.target.checked);
byId("filter").oninput = refilter;
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => { turnTo(page + step); window.scrollTo(0, 0); };
}
choose(views[0]);
