const { columns, data, landmarks } = JSON.parse(document.getElementById("data").textContent);
const gestures = data.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
const dialog = document.querySelector("dialog");
const element = (tag, textContent = "", more = {}) => Object.assign(document.createElement(tag), { textContent, ...more });
const ms = (time) => Math.round(time) + 0;
const short = (value) => Number(value.toPrecision(3));
const worded = (name) => name.replaceAll("_", " ");

// Only numbers and fixed names go into the markup. Users' text goes through textContent.
function drawing(gesture, width, height) {
  const [left, right, bottom] = [42, width - 12, height - 28];
  const length = gesture.last_s - gesture.first_s;
  const x = (time) => left + ((right - left) * (time - gesture.first_s)) / length;
  const band = (kind, from, to) =>
    from === null || to === null || to < from ? "" : `<rect class="${kind}" x="${x(from)}" width="${x(to) - x(from)}" height="${bottom}"/>`;
  const parts = [
    band("outside", gesture.first_s, gesture.last_s),
    band("window", gesture.window_start_s ?? gesture.first_s, gesture.window_end_s ?? gesture.last_s),
    band("nucleus", gesture.nucleus_onset_s, gesture.nucleus_offset_s),
    band("frame", gesture.first_s, gesture.last_s),
  ];
  for (const name of landmarks) {
    const time = gesture[`${name}_s`];
    if (time !== null) parts.push(`<line class="${name}" x1="${x(time)}" x2="${x(time)}" y2="${bottom}"/>`);
  }
  const curves = [
    ["position", gesture.low, gesture.high, 7, 0.55 * bottom - 7],
    ["velocity", gesture.velocity_low, gesture.velocity_high, 0.55 * bottom + 7, bottom - 7],
  ];
  for (const [name, low, high, top, floor] of curves.filter(([name]) => gesture[name])) {
    const levels = [...atob(gesture[name])].map((letter) => letter.charCodeAt(0) / 255);
    const points = levels.map((level, at) => [left + ((right - left) * at) / (levels.length - 1), floor + (top - floor) * level]);
    const zero = floor + ((floor - top) * low) / (high - low);
    if (name === "velocity" && low < 0 && high > 0) parts.push(`<line class="frame" x1="${left}" x2="${right}" y1="${zero}" y2="${zero}"/>`);
    parts.push(
      `<polyline points="${points.join(" ")}"/><text class="name" x="${left + 3}" y="${top + 5}">${name}</text>`,
      `<text class="value" x="${left - 3}" y="${top + 4}">${short(high)}</text><text class="value" x="${left - 3}" y="${floor + 4}">${short(low)}</text>`,
    );
  }
  const least = (45 * length) / (right - left);
  const step = [1, 2, 5, 10].map((size) => size * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  for (let time = Math.ceil(gesture.first_s / step) * step; time <= gesture.last_s; time += step) {
    parts.push(`<line class="frame" x1="${x(time)}" x2="${x(time)}" y1="${bottom}" y2="${bottom + 3}"/><text x="${x(time)}" y="${bottom + 14}">${ms(time)}</text>`);
  }
  parts.push(`<text x="${(left + right) / 2}" y="${height - 2}">Time (ms)</text>`);
  return `<svg viewBox="0 0 ${width} ${height}" aria-hidden="true">${parts.join("")}</svg>`;
}

const title = (gesture) => `${gesture.token}: ${[gesture.word, gesture.gesture].filter(Boolean).join(", ")}`;
const remarks = (gesture) =>
  `${gesture.note} ${gesture.corrected && `Corrected by hand: ${worded(gesture.corrected.replaceAll(" ", ", "))}.`}`.trim();

function enlarge(gesture) {
  dialog.querySelector("h2").textContent = title(gesture);
  dialog.querySelector("p").textContent = `${gesture.articulator}. Doubt ${gesture.doubt.toFixed(2)}. ${remarks(gesture)}`;
  const rows = landmarks.map((name) => {
    const [row, time] = [element("tr"), gesture[`${name}_s`]];
    const cells = time === null ? ["not found", ""] : [ms(time), (gesture.start_s + time / 1000).toFixed(3)];
    row.append(element("td", worded(name)), ...cells.map((cell) => element("td", cell, { className: "number" })));
    return row;
  });
  dialog.querySelector("tbody").replaceChildren(...rows);
  dialog.showModal();
  const place = dialog.querySelector("div");
  place.innerHTML = drawing(gesture, place.clientWidth, Math.max(240, 0.5 * innerHeight));
}

// Thousands of drawings would take seconds, so each waits until it is near the screen.
const waiting = new Map();
function draw(button) {
  button.innerHTML = drawing(waiting.get(button), 300, 190);
  waiting.delete(button);
  nearing.unobserve(button);
}
const nearing = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && waiting.has(target) && draw(target)),
  { rootMargin: "1000px" },
);
addEventListener("beforeprint", () => [...waiting.keys()].forEach(draw));

const figures = gestures.map((gesture) => {
  const [figure, caption] = [element("figure"), element("figcaption", title(gesture))];
  const button = element("button", "", { ariaLabel: `Enlarge ${title(gesture)}`, onclick: () => enlarge(gesture) });
  const times = ["onset", "max_constriction", "offset"]
    .filter((name) => gesture[`${name}_s`] !== null)
    .map((name) => `, ${worded(name)} ${ms(gesture[`${name}_s`])} ms`);
  caption.append(element("br"), `${gesture.articulator}${times.join("")}. Doubt ${gesture.doubt.toFixed(2)}. `, element("strong", remarks(gesture)));
  figure.append(button, caption);
  waiting.set(button, gesture);
  nearing.observe(button);
  return figure;
});
document.getElementById("tokens").append(...figures);

addEventListener("input", () => {
  const [words, note] = ["find", "note"].map((id) => document.getElementById(id).value);
  gestures.forEach((gesture, at) => {
    figures[at].hidden = !title(gesture).toLowerCase().includes(words.trim().toLowerCase()) || !remarks(gesture).includes(note);
  });
  document.getElementById("none").hidden = figures.some((figure) => !figure.hidden);
});
