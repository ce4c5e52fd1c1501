// The overview, and the one tuning that is shown.

const PAGE_ROWS = 25, MOST_GROUPS = 16, MOST_MESSAGES = 5;
const CAUSES = {
  compile: "did not compile", unfit: "could not be launched", fault: "faulted", timeout: "timed out",
  wrong: "gave a wrong result",
};
const tunings = JSON.parse(document.getElementById("data").textContent);

const card = (title, note, ...children) =>
  html("section", {}, html("h2", {}, title), note && html("p", {}, note), children);
const valueText = value => value ?? "–";
const valueAt = (parameter, row) => valueText(parameter.values[parameter.rows[row]]);
const configText = (t, row) => t.parameters.map(p => p.name + "=" + valueAt(p, row)).join(", ");
const outcomeAt = (t, row) => t.outcomes[t.outcome[row]];
const deviceText = t => t.device_name + (t.location === "host" && !t.device_name.startsWith("CPU") ? " (CPU)" : "");
const dateText = t => String(t.date ?? "").replace(/T(\d+:\d+).*/, " $1 UTC");
const failureCount = t => t.time.length - t.counts.ok;

// Numbers by size, then texts, then the missing value.
function compareValues(a, b) {
  const kind = value => value === null ? 2 : value.trim() && !isNaN(value) ? 0 : 1;
  return kind(a) - kind(b) || (kind(a) === 0 ? a - b : String(a).localeCompare(b, "en", {numeric: true}));
}

function prepare(t) {
  t.ranked = Array.from(t.time.keys()).filter(row => t.time[row] > 0).sort((a, b) => t.time[a] - t.time[b]);
  t.failed = Array.from(t.time.keys()).filter(row => !t.time[row]);
  t.sorted = t.ranked.map(row => t.time[row]);
  for (const p of t.parameters) {
    p.order = Array.from(new Set(p.rows)).sort((a, b) => compareValues(p.values[a], p.values[b]));
    p.rank = [];
    p.order.forEach((value, rank) => p.rank[value] = rank);
  }
}

function heading(t) {
  const facts = [deviceText(t), dateText(t), t.strategy && t.strategy + " search",
                 t.journals + (t.journals === 1 ? " journal" : " journals"), "setup " + t.setup];
  const notices = [
    t.location === "host" && "These times were measured on the CPU. They say nothing of a GPU.",
    t.automatic && "These are the automatic tunables. Their default is the kernel as written, with the best " +
      "values of any tunables of its own.",
    t.differs && "The best configuration is wrong at some launches, which is a bug in the kernel or its spec. " +
      "The smallest: " + t.differs,
    t.requires && t.requires !== "true" && "The best configuration serves only launches with " + t.requires + "." +
      (t.fallback ? " Others get " + t.fallback + "." : ""),
    t.interrupted && "The last run was interrupted, or is still going.",
    !t.best && (t.time.length ? "No configuration ran and gave the right result." : "Nothing was measured."),
    t.best && !t.from_finals &&
      "There are no finals to go by, so the best time is the search's own, and may be a lucky one.",
  ];
  return html("header", {}, html("h1", {}, t.key, html("small", {}, "size " + t.size)),
    html("p", {}, facts.filter(Boolean).join(" · ")),
    notices.map(notice => notice && html("p", {class: "notice"}, notice)));
}

function isChanceGain(t) {
  return t.best_row !== t.default_row && t.gain - 1 <= t.gain * t.gain_noise;
}

function gainNote(t) {
  if (t.gain === null) return "there is no default time to compare";
  if (t.best_row === t.default_row) return "the default is the best";
  if (isChanceGain(t)) return "within the noise";
  return t.from_finals ? "measured side by side in the finals" : "from the search";
}

function tiles(t) {
  const tile = (title, kind, figure, aside, note) => html("section", {}, html("h2", {}, title),
    html("strong", {class: kind}, figure, aside && html("small", {}, aside)), html("p", {}, note));
  const timeTile = (title, kind, result, otherwise) => tile(title + (t.location === "host" ? ", on the CPU" : ""),
    kind, result ? duration(result.time) : "–", "", result ? "noise " + percent(result.noise) : otherwise);
  const defaultCause = t.default_row >= 0 && CAUSES[outcomeAt(t, t.default_row)[0]];
  return html("div", {class: "tiles"},
    tile("Gain over the default", false, t.gain === null ? "–" : factor(t.gain),
         t.gain_noise > 0 && "± " + (t.gain * t.gain_noise).toFixed(2), gainNote(t)),
    timeTile("Best", "best", t.best, "none ran"),
    timeTile("Default", "default", t.default, defaultCause ? "it " + defaultCause : "it was not measured"),
    tile("Configurations tried", false, count(t.time.length),
         t.space_size > 0 && t.space_size >= t.time.length && "of " + count(t.space_size),
         "in " + clock(t.elapsed) + "; " + count(failureCount(t)) + " failed"));
}

function bestConfiguration(t) {
  return card("Best configuration", "", html("div", {class: "chips"}, t.parameters.map(p => {
    const isChanged = t.default_row >= 0 && p.rows[t.best_row] !== p.rows[t.default_row];
    return html("code", {class: isChanged && "changed"}, p.name + " = " + valueAt(p, t.best_row),
      isChanged && html("span", {class: "faint"}, " (default " + valueAt(p, t.default_row) + ")"));
  })));
}

function charts(t) {
  const near = t.sorted.filter(time => time <= 1.05 * t.sorted[0]).length;
  const finals = t.from_finals ? " The marked times are from the finals, which measure again after the search." : "";
  return html("div", {class: "columns"},
    card("Best so far", "Against the time spent tuning. Each dot is a configuration." + finals, progressChart(t)),
    card("Spread of times", count(near) + " of " + count(t.sorted.length) + " within 5% of the fastest; the median takes " +
         factor(quantile(t.sorted, 0.5) / t.sorted[0]) + " as long." + finals, spreadChart(t)));
}

// A group for each value, or for each range of them where there are many.
function groupsOf(t, p) {
  const span = Math.ceil(p.order.length / MOST_GROUPS), groups = [];
  for (let first = 0; first < p.order.length; first += span) {
    const names = p.order.slice(first, first + span).map(value => valueText(p.values[value]));
    groups.push({name: names.length > 1 ? names[0] + "–" + names.at(-1) : names[0], times: [], failures: 0,
                 hasBest: false});
  }
  const groupOf = row => groups[Math.floor(p.rank[p.rows[row]] / span)];
  for (const row of t.ranked) groupOf(row).times.push(t.time[row]);
  for (const row of t.failed) groupOf(row).failures++;
  groupOf(t.best_row).hasBest = true;
  return groups;
}

function effects(t) {
  let most = t.sorted[0];
  const all = t.parameters.filter(p => p.order.length > 1).map(p => {
    const groups = groupsOf(t, p), ran = groups.filter(group => group.times.length);
    const medians = ran.map(group => quantile(group.times, 0.5));
    most = Math.max(most, ...ran.map(group => quantile(group.times, 0.75)));
    return {name: p.name, groups, effect: Math.max(...medians) / Math.min(...medians)};
  }).sort((a, b) => b.effect - a.effect);
  return all.length > 0 && card("Effect of each parameter",
    "For each value: the fastest time (dot), the middle half (box) and the median (line). " +
    "The factor is the slowest median over the fastest.",
    html("div", {class: "effects"}, all.map(({name, groups, effect}) => html("div", {},
      html("h3", {}, html("span", {class: "name", title: name}, name), html("span", {class: "faint"}, factor(effect))),
      effectChart(name, groups, t.sorted[0], most)))));
}

// Reasons that differ only in their numbers count as one message.
function messagesOf(t, rows) {
  const gists = new Map(), messages = new Map();
  for (const row of rows) {
    const outcome = outcomeAt(t, row);
    if (!gists.has(outcome)) {
      const lines = outcome[1].trim().split("\n"), gist = lines.find(text => /error/.test(text)) ?? lines[0];
      const pattern = gist.replace(/-?\d[\w.+-]*/g, "0");
      if (!messages.has(pattern)) messages.set(pattern, {gist, row, count: 0});
      gists.set(outcome, messages.get(pattern));
    }
    gists.get(outcome).count++;
  }
  return Array.from(messages.values()).sort((a, b) => b.count - a.count);
}

function cause(t, status) {
  const messages = messagesOf(t, t.failed.filter(row => outcomeAt(t, row)[0] === status));
  const share = percent(t.counts[status] / t.time.length);
  return html("div", {class: "cause"},
    html("h3", {}, count(t.counts[status]) + " " + CAUSES[status], html("span", {class: "faint"}, share)),
    html("div", {class: "meter"}, html("div", {style: "width: " + share})),
    messages.slice(0, MOST_MESSAGES).map(message => html("details", {},
      html("summary", {}, count(message.count) + " like ", html("code", {}, message.gist || "(no reason given)")),
      html("pre", {}, configText(t, message.row) + "\n\n" + outcomeAt(t, message.row)[1]))),
    messages.length > MOST_MESSAGES &&
      html("p", {}, "Other messages: " + count(messages.length - MOST_MESSAGES) + ". The table has them all."));
}

function failures(t) {
  const statuses = Object.keys(CAUSES).filter(status => t.counts[status]).sort((a, b) => t.counts[b] - t.counts[a]);
  return card("Failures by cause", statuses.length ? "" : "None failed on the captured launch.", statuses.map(status => cause(t, status)));
}

function statusCell(t, row) {
  const [status, reason] = outcomeAt(t, row);
  const toggle = event => {
    const own = event.target.closest("tr"), next = own.nextElementSibling;
    if (next?.className === "reason") next.remove();
    else own.after(html("tr", {class: "reason"}, html("td", {colspan: own.cells.length}, html("pre", {}, reason))));
  };
  const marks = [row === t.best_row && html("b", {class: "best"}, "best "),
                 row === t.default_row && html("b", {class: "default"}, "default ")].filter(Boolean);
  return [marks, status === "ok" ? !marks.length && "ok" : html("button", {class: "bad", click: toggle}, status)];
}

// A key of NaN sorts last in both directions.
function columnsOf(t) {
  const statuses = ["ok", ...Object.keys(CAUSES)];
  const measure = (name, values, isKnown, text) =>
    ({name, key: row => isKnown[row] ? values[row] : NaN, cell: row => isKnown[row] ? text(values[row]) : ""});
  return [
    {name: "Status", cell: row => statusCell(t, row),
     key: row => row === t.best_row ? -2 : row === t.default_row ? -1 : statuses.indexOf(outcomeAt(t, row)[0])},
    measure("Time", t.time, t.time, duration),
    measure("Noise", t.noise, t.noise, percent),
    t.from_finals && measure("Finals", t.final_time, t.final_time, duration),
    ...t.parameters.map(p => ({name: p.name, key: row => p.rank[p.rows[row]], cell: row => valueAt(p, row)})),
    measure("Compile", t.compile_time, t.compile_time, ms => duration(ms, 3)),
    {name: "Tried at", key: row => t.measured_at[row], cell: row => clock(t.measured_at[row])},
  ].filter(Boolean);
}

function configurations(t) {
  const columns = columnsOf(t), body = html("tbody", {}), pager = html("div", {class: "pager"});
  const byTime = t.ranked.concat(t.failed), lastPage = Math.ceil(byTime.length / PAGE_ROWS) - 1;
  let rows;
  function showPage(page) {
    const first = page * PAGE_ROWS, shown = rows.slice(first, first + PAGE_ROWS);
    const turn = (text, to) =>
      html("button", {disabled: (to < 0 || to > lastPage || to === page) && "", click: () => showPage(to)}, text);
    body.replaceChildren(...shown.map(row => html("tr", {}, columns.map(column => html("td", {}, column.cell(row))))));
    pager.replaceChildren(count(first + 1) + "–" + count(first + shown.length) + " of " + count(rows.length),
      turn("First", 0), turn("Previous", page - 1), turn("Next", page + 1), turn("Last", lastPage));
  }
  function sortBy(index) {
    const sign = heads[index].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keys = new Float64Array(byTime.length).map((_, row) => sign * columns[index].key(row))
      .map(key => isNaN(key) ? Number.MAX_VALUE : key);
    rows = byTime.slice().sort((a, b) => keys[a] - keys[b]);
    showPage(0);
  }
  const breakable = name => name.split(/(?<=_)(?=...)/).map((part, i) => [i > 0 && html("wbr", {}), part]);
  const heads = columns.map((column, i) => html("th", {click: () => sortBy(i)}, html("button", {}, breakable(column.name))));
  sortBy(1);
  return card("Configurations", "Click a heading to sort, or a failure for its reason.",
    html("div", {class: "scroll"}, html("table", {id: "configurations"}, html("thead", {}, html("tr", {}, heads)), body)),
    pager);
}

function overview() {
  const heads = ["Kernel", "Size", "Tunables", "Device", "Date", "Default", "Best", "Gain", "Tried", "Failed"];
  const time = result => result ? duration(result.time) : "–";
  const cells = (t, i) => [html("a", {href: "#" + (i + 1)}, t.key), t.size, t.automatic ? "automatic" : "its own",
    deviceText(t), dateText(t), time(t.default),
    time(t.best), t.gain === null ? "–" : isChanceGain(t) ? factor(t.gain) + ", within the noise" :
      html("b", {}, factor(t.gain)), count(t.time.length), count(failureCount(t))];
  return card(tunings.length + " tunings", "", html("div", {class: "scroll"}, html("table", {},
    html("thead", {}, html("tr", {}, heads.map(head => html("th", {}, head)))),
    html("tbody", {}, tunings.map((t, i) =>
      html("tr", {click: () => location.hash = i + 1}, cells(t, i).map(cell => html("td", {}, cell))))))));
}

function show() {
  const t = tunings[location.hash.slice(1) - 1] ?? tunings[0], main = document.getElementById("tuning");
  if (!t.ranked) prepare(t);
  document.title = t.key + " " + t.size + " – kltune report";
  document.querySelectorAll("nav tbody tr").forEach((row, i) => row.ariaCurrent = tunings[i] === t ? "true" : null);
  main.replaceChildren();
  fill(main, {}, [heading(t), tiles(t), t.best && [bestConfiguration(t), charts(t), effects(t)],
                  t.time.length > 0 && [failures(t), configurations(t)]]);
}

if (tunings.length > 1) document.getElementById("overview").append(overview());
addEventListener("hashchange", show);
show();
