// Elements, numbers and charts. A string is only ever added as a text node, never as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value);
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const line = (kind, x1, y1, x2, y2) => svg("line", {class: kind, x1, y1, x2, y2});
const label = (text, x, y, anchor, kind = false) => svg("text", {x, y, "text-anchor": anchor, class: kind}, text);

const count = number => Math.round(number).toLocaleString("en");
const percent = fraction => (100 * fraction).toFixed(1) + "%";
const factor = ratio => ratio.toFixed(2) + "×";

function duration(ms, digits = 4) {
  const [number, unit] = ms < 1 ? [ms * 1000, " µs"] : ms < 1000 ? [ms, " ms"] : [ms / 1000, " s"];
  return (number >= 10 ** digits - 0.5 ? count(number) : number.toPrecision(digits)) + unit;
}
const tickText = ms => duration(ms).replace(/\.0* |(\.\d*?)0+ /, "$1 ");

function clock(seconds) {
  if (seconds < 60) return Number(seconds.toPrecision(3)) + " s";
  const whole = Math.round(seconds), two = number => String(Math.floor(number)).padStart(2, "0");
  return whole < 3600 ? Math.floor(whole / 60) + ":" + two(whole % 60)
    : Math.floor(whole / 3600) + ":" + two(whole / 60 % 60) + ":" + two(whole % 60);
}

const quantile = (sorted, fraction) => {
  const place = fraction * (sorted.length - 1), below = sorted[Math.floor(place)];
  return below + (place % 1) * (sorted[Math.ceil(place)] - below);
};

function multiples(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10].find(times => (high - low) / (power * times) <= most);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => (first + i) * step);
}

function logTicks(low, high, most) {
  if (high / low < 4) return multiples(low, high, most);
  let ticks;
  for (const digits of [[1, 2, 3, 5], [1, 2, 5], [1, 3], [1]]) {
    ticks = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.min(Math.log10(high), 308); power++)
      ticks.push(...digits.map(digit => digit * 10 ** power).filter(tick => tick >= low && tick <= high));
        const nearest = (high / low) ** (1 / (most + 1));
    if (ticks.length <= most && ticks.every((tick, i) => !i || tick / ticks[i - 1] >= nearest)) break;
  }
  return ticks.filter((_, i) => i % Math.ceil(ticks.length / most) === 0);
}

function clockTicks(end) {
  const step = end > 60 && [15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600].find(s => end / s <= 6);
  return step ? Array.from({length: Math.floor(end / step) + 1}, (_, i) => i * step) : multiples(0, end, 6);
}

// From times to pixels, with a margin at both ends.
function logScale(least, most, from, to, tickCount) {
  const margin = Math.max((most / least) ** 0.03, 1.01), low = least / margin, high = most * margin;
  const scale = time => from + (to - from) * Math.log(time / low) / Math.log(high / low);
  return Object.assign(scale, {low, high, ticks: logTicks(low, high, tickCount)});
}

const PLOT = {width: 560, height: 236, left: 56, right: 544, top: 18, bottom: 212};
const chart = (name, width, height, ...children) =>
  svg("svg", {viewBox: [0, 0, width, height].join(" "), role: "img", "aria-label": name}, children);
const levels = (y, ticks, text) => ticks.map(tick =>
  [line("grid", PLOT.left, y(tick), PLOT.right, y(tick)), label(text(tick), PLOT.left - 8, y(tick) + 4, "end")]);

// The search's times, and those of the best and the default, which may be from the finals.
function extent(t) {
  const times = [t.sorted[0], t.sorted.at(-1), t.best.time, (t.default ?? t.best).time,
                 ...t.best_so_far.map(step => step[1])];
  return [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
}

function progressChart(t) {
  const end = t.elapsed || 1, x = seconds => PLOT.left + (PLOT.right - PLOT.left) * seconds / end;
  const y = logScale(...extent(t), PLOT.bottom, PLOT.top, 6);
  // One dot for each spot, however many configurations fall on it.
  const spots = new Set(t.ranked.map(row =>
    Math.round(x(t.measured_at[row]) / 2) * 1000 + Math.round(y(t.time[row]) / 2)));
  const dots = Array.from(spots, spot => "M" + 2 * Math.floor(spot / 1000) + " " + 2 * (spot % 1000) + "h0");
  const steps = t.best_so_far.map(([seconds, time], i) =>
    (i ? "H" + x(seconds) + "V" : "M" + x(seconds) + " ") + y(time));
  return chart("Best time so far", PLOT.width, PLOT.height,
    levels(y, y.ticks, tickText),
    clockTicks(end).map(tick => label(tick ? clock(tick) : "0", x(tick), PLOT.bottom + 18, "middle")),
    svg("path", {class: "dots", d: dots.join("")}),
    steps.length > 0 && svg("path", {class: "steps", d: steps.join("") + "H" + PLOT.right}),
    t.default && [line("default", PLOT.left, y(t.default.time), PLOT.right, y(t.default.time)),
                  label("default", PLOT.right, y(t.default.time) - 6, "end", "default")]);
}

function spreadChart(t) {
  const x = logScale(...extent(t), PLOT.left, PLOT.right, 7);
  const bins = new Array(Math.min(60, 12 + Math.ceil(Math.sqrt(t.sorted.length)))).fill(0);
  const width = (PLOT.right - PLOT.left) / bins.length;
  const edge = bin => duration(x.low * (x.high / x.low) ** (bin / bins.length), 3);
  for (const time of t.sorted) bins[Math.floor((x(time) - PLOT.left) / width)]++;
  const tallest = Math.max(4, ...bins), y = n => PLOT.bottom - (PLOT.bottom - PLOT.top - 8) * n / tallest;
  const mark = (kind, time, anchor) =>
    [line(kind, x(time), PLOT.top - 2, x(time), PLOT.bottom), label(kind, x(time), PLOT.top - 7, anchor, kind)];
  const isClose = t.default && x(t.default.time) - x(t.best.time) < 48;
  return chart("Spread of times", PLOT.width, PLOT.height,
    levels(y, multiples(0, tallest, 4), count),
    x.ticks.map(tick => label(tickText(tick), x(tick), PLOT.bottom + 18, "middle")),
    bins.map((n, i) => n > 0 && svg("rect",
      {class: "bar", x: PLOT.left + i * width + 0.5, y: y(n) - 1, width: width - 1, height: PLOT.bottom - y(n) + 1},
      svg("title", {}, count(n) + " from " + edge(i) + " to " + edge(i + 1)))),
    mark("best", t.best.time, isClose ? "end" : "middle"),
    t.default && mark("default", t.default.time, isClose ? "start" : "middle"));
}

// Each group has a name, its sorted times, its failures, and whether the best configuration is in it.
function effectChart(name, groups, least, most) {
  const width = 270, left = 62, step = 18, bottom = step * groups.length;
  const x = logScale(least, most, left, width - 16, 4);
  const shorten = text => text.length > 8 ? text.slice(0, 7) + "…" : text;
  const draw = (group, y) => {
    const at = fraction => x(quantile(group.times, fraction));
    return group.times.length === 0 ? label("all failed", left + 4, y + 4, "start") : [
      line("whisker", at(0), y, at(0.25), y),
      svg("rect", {class: "box", x: at(0.25), y: y - 5, width: at(0.75) - at(0.25), height: 10, rx: 2}),
      line("median", at(0.5), y - 6, at(0.5), y + 6),
      svg("circle", {class: group.hasBest && "best", cx: at(0), cy: y, r: 3.5})];
  };
  const describe = ({name, times, failures}) => name + ": " + count(times.length) + " ran, " + count(failures) +
    " failed" + (times.length ? "; fastest " + duration(times[0]) + ", median " + duration(quantile(times, 0.5)) : "");
  return chart("Times by " + name, width, bottom + 16,
    x.ticks.map(tick => [line("grid", x(tick), 0, x(tick), bottom), label(tickText(tick), x(tick), bottom + 13, "middle")]),
    groups.map((group, i) => svg("g", {}, svg("title", {}, describe(group)),
      label(shorten(group.name), left - 8, (i + 0.5) * step + 4, "end", group.hasBest && "best"),
      draw(group, (i + 0.5) * step))));
}
