// Draws only the diphones that are asked for. Labels are the user's text, and never markup.
const root = document.getElementById("atlas");
const { classes, times, scale, axes, diphones } = JSON.parse(root.querySelector("script").textContent);
const [search, first, second, more] = root.querySelectorAll("input, select, button");
const AT_ONCE = 6, COLOURS = ["#0072b2", "#d55e00"];
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [300, 205, 48, 286, 24, 168];
let most = AT_ONCE;

const html = (name, properties, ...children) => {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
};

const svg = (name, attributes, ...children) => {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
};

// Labels may hold spaces and hyphens, so the query is compared whole, and never split.
function spellings([one, two]) {
  const [left, right] = [one, two].map((phone) => [phone, classes[phone]]);
  const pairs = left.flatMap((a) => right.flatMap((b) => [" ", "-", " to ", " → "].map((gap) => a + gap + b)));
  return [...left, ...right, ...pairs].map((spelling) => spelling.normalize());
}
const spelt = new Map(diphones.map((row) => [row, spellings(row)]));

function matches() {
  const chosen = diphones.filter((row) => [first, second].every(({ value }, side) => !value || value === row[side]));
  const query = search.value.trim().replace(/\s+/g, " ").normalize();
  if (!query) return chosen;
  // Case comes last because it tells phones apart in SAMPA.
  const plain = (text) => text.toLowerCase().replace(/[/[\]]/g, ""), loose = plain(query);
  const tests = [(s) => s === query, (s) => plain(s) === loose, (s) => plain(s).startsWith(loose)];
  for (const test of tests) {
    const found = chosen.filter((row) => spelt.get(row).some(test));
    if (found.length) return found;
  }
  return [];
}

function chart(one, two, packed) {
  const lines = packed.split(";").map((line) => line.split(",").map((text) => (text ? text / scale : NaN)));
  const [means, reaches] = [lines.slice(0, 2), lines.slice(2)];
  const ends = means.flatMap((mean, side) => mean.flatMap((v, i) => [-1, 1].map((sign) => v + sign * (reaches[side][i] || 0))));
  const known = ends.filter(Number.isFinite);
  if (!known.length) return null;
  const range = Math.max(Math.max(...known) - Math.min(...known), 0.1);
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(range / 4))).find((n) => range / n <= 4);
  const low = Math.floor(Math.min(...known) / step), high = Math.floor(Math.max(...known) / step) + 1;
  const x = (time) => LEFT + ((time - times[0]) / (times.at(-1) - times[0] || 1)) * (RIGHT - LEFT);
  const y = (value) => BOTTOM - ((value / step - low) / (high - low)) * (BOTTOM - TOP);
  const points = (values) => values.flatMap((v, i) => (Number.isFinite(v) ? [`${x(times[i]).toFixed(1)},${y(v).toFixed(1)}`] : []));
  const text = (x, y, content, rest) => svg("text", { x, y, "text-anchor": "middle", ...rest }, content);
  const parts = [svg("path", { d: `M${x(0)},${TOP}V${BOTTOM}`, stroke: "#777" })];
  for (let tick = low; tick <= high; tick++) {
    parts.unshift(svg("path", { d: `M${LEFT},${y(tick * step)}H${RIGHT}`, stroke: "#e4e4e4" }));
    parts.push(text(LEFT - 5, y(tick * step) + 4, +(tick * step).toFixed(2), { "text-anchor": "end" }));
  }
  parts.push(...times.filter((time) => time % 20 === 0).map((time) => text(x(time), BOTTOM + 15, time)));
  parts.push(text((LEFT + RIGHT) / 2, HEIGHT - 5, axes[0]), text(-(TOP + BOTTOM) / 2, 12, axes[1], { transform: "rotate(-90)" }));
  means.forEach((mean, side) => {
    const fill = COLOURS[side], label = [...[one, two][side]];
    const [above, below] = [1, -1].map((sign) => points(mean.map((v, i) => v + sign * reaches[side][i])));
    parts.push(
      svg("polygon", { points: [...above, ...below.reverse()].join(" "), fill, opacity: 0.2 }),
      svg("polyline", { points: points(mean).join(" "), fill: "none", stroke: fill, "stroke-width": 2, "stroke-dasharray": side ? "5 3" : "none" }),
      text(side ? RIGHT : LEFT, 14, `${side ? "╌" : "—"} to ${label.slice(0, 10).join("")}${label[10] ? "…" : ""}`, { fill, "text-anchor": side ? "end" : "start" }),
    );
  });
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "font-size": 12, "font-family": "sans-serif", role: "img" };
  return svg("svg", frame, svg("title", {}, `Mean trajectory of ${one} to ${two}`), ...parts);
}

function card([one, two, count, duration, packed]) {
  const drawn = chart(one, two, packed), note = (...text) => html("p", { className: "small" }, ...text);
  const why = one === two ? "a phone has no transition to itself" : "the sound changes too little to be timed";
  const parts = [html("h3", {}, html("bdi", {}, one), " → ", html("bdi", {}, two)), note(count)];
  parts.push(note(duration ? `Duration: ${duration}` : `No duration: ${why}.`));
  if (drawn) {
    const href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawn))}`;
    parts.push(drawn, note(html("a", { href, download: "diphone.svg", className: "screen-only" }, "Save as SVG")));
  } else if (one !== two) {
    parts.push(note("No trajectory. The note in transitions.csv says why; a rare phone needs more recordings."));
  }
  return html("figure", {}, ...parts);
}

function show(count) {
  const found = matches();
  most = count;
  root.querySelector(".cards").replaceChildren(...found.slice(0, most).map(card));
  root.querySelector("[role=status]").textContent = found.length
    ? `Showing ${Math.min(most, found.length)} of ${found.length.toLocaleString("en")}, the commonest first.`
    : "The corpus has no such diphone. Type two labels with a space between, or choose one phone from a list and leave the other at “any”.";
  more.hidden = found.length <= most;
}

[first, second].forEach((list, side) => {
  const phones = [...new Set(diphones.map((row) => row[side]))].sort((a, b) => a.localeCompare(b));
  list.append(...phones.map((phone) => new Option(phone, phone)));
  list.addEventListener("change", () => ((search.value = ""), show(AT_ONCE)));
});
search.placeholder = `such as ${diphones[0][0]} ${diphones[0][1]}`;
search.addEventListener("input", () => ((first.value = second.value = ""), show(AT_ONCE)));
more.addEventListener("click", () => show(most + 4 * AT_ONCE));
show(AT_ONCE);
