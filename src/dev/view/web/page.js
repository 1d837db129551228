// Joins the two panes. Every row of every stage knows the line of the user's file that it came
// from, so two rows belong together when they have the same origin.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const {stages} = data;
const MOST_REMARKS = 300;

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return (key) => groups.get(key) ?? [];
}

for (const stage of stages) {
  stage.rowsFrom = groupBy(stage.rows.keys(), (id) => [stage.rows[id].origin].filter(Boolean));
  for (const remark of stage.remarks) remark.stage = stage.name;
}
const source = stages[0];
const usersOf = groupBy(source.rows, (row) => (row.operands ?? []).map((i) => source.rows[i].origin));
const remarksOn = groupBy(stages.flatMap((stage) => stage.remarks), (remark) => [remark.origin]);

// A line such as a reshape leaves no statement behind. These are its nearest users that did.
function heirsOf(origin, stage) {
  const seen = new Set([origin]);
  const heirs = [];
  for (const line of seen) {
    if (stage.rowsFrom(line).length) heirs.push(stage.rowsFrom(line));
    else usersOf(line).forEach((user) => seen.add(user.origin));
  }
  return heirs.flat().sort((a, b) => a - b);
}

const panes = ['left', 'right'].map((id, side) =>
  new Pane(byId(id), stages, (index, isGraph) => choose(side, index, isGraph)));
// The row that is pointed at. A click pins it, so that the mouse can move without changing it.
// `origin` is the source line being followed, even through a stage in which nothing is left of it.
const cursor = {side: 0, row: 0, origin: 0, isPinned: false};
let lit = [[], []];

function point(side, row) {
  const {origin, operands = []} = panes[side].stage.rows[row];
  Object.assign(cursor, {side, row, origin});
  lit = panes.map((pane, i) => {
    const same = pane.stage.rowsFrom(origin);
    const heirs = origin && !same.length ? heirsOf(origin, pane.stage) : [];
    const related = same.length ? same : heirs;
    const centre = i === side ? row : related[0];
    if (pane.showsNeighbours && centre !== undefined) pane.drawNeighbours(centre);
    pane.mark({lit: same, heir: heirs, cursor: i === side ? [row] : [], operand: i === side ? operands : []});
    pane.root.classList.toggle('active', i === side);
    if (i !== side) pane.reveal(related, 'center');
    return related;
  });
  document.body.classList.toggle('pinned', cursor.isPinned);
  inspect();
  drawRibbons();
}

function drawRibbons() {
  const svg = byId('ribbons');
  const {top, width} = svg.getBoundingClientRect();
  const [near, far] = cursor.side === 0 ? [0, width] : [width, 0];
  const [from] = panes[cursor.side].runsOf([cursor.row]);
  const runs = from ? panes[1 - cursor.side].runsOf(lit[1 - cursor.side]) : [];
  svg.replaceChildren(...runs.map((to) => {
    const [a, b, c, d] = [...from, ...to].map((y) => y - top);
    const path = document.createElementNS(svg.namespaceURI, 'path');
    path.setAttribute('d', `M${near} ${a}C${width / 2} ${a} ${width / 2} ${c} ${far} ${c}` +
                           `V${d}C${width / 2} ${d} ${width / 2} ${b} ${near} ${b}Z`);
    return path;
  }));
}

function drawRemark({stage, title, text}, tag) {
  return element(tag, 'remark', element('span', 'badge', stage), element('b', '', title), ' ', text);
}

function factsOf(row, stage) {
  const other = panes[1 - cursor.side].stage;
  const count = other.rowsFrom(row.origin).length;
  const loops = loopsAround(stage, row).map((range) => range.name).join(' › ');
  return [
    ['type', row.type],
    ['interval', row.interval || (row.kind === 'value' && row.type === 'i32' && 'any')],
    ['loop', row.kind && (loops || 'none')],
    data.nodes ? [`node ${row.origin}`, data.nodes[row.origin - 1]]
               : ['source line', stage !== source && row.origin],
    [`in ${labelOf(other)}`, row.origin && other !== stage &&
        (count ? `${count} line${count > 1 ? 's' : ''}` : 'no line of its own')],
  ].filter(([, value]) => value);
}

function inspect() {
  const {stage} = panes[cursor.side];
  const row = stage.rows[cursor.row];
  const facts = factsOf(row, stage).map(([name, value]) =>
    element('div', '', element('dt', '', name), element('dd', '', value)));
  const remarks = row.origin ? remarksOn(row.origin).slice(0, MOST_REMARKS) : [];
  byId('inspector').replaceChildren(
      element('h2', '', 'This line'),
      highlighted(row.text.trim(), isCode(stage) ? C_WORDS : UIR_WORDS),
      element('dl', '', ...facts), ...remarks.map((remark) => drawRemark(remark, 'div')));
}

// What the passes did to get as far as the later side, the latest pass first.
function listRemarks() {
  const last = Math.max(...panes.map((pane) => pane.index));
  const items = stages.slice(0, last + 1).reverse().flatMap((stage) => {
    const buttons = stage.remarks.slice(0, MOST_REMARKS).map((remark) =>
      Object.assign(drawRemark(remark, 'button'), {onclick: () => goToLine(remark.origin)}));
    const more = stage.remarks.length - buttons.length;
    return more ? [...buttons, element('p', '', `and ${more} more: point at a line for its own`)] : buttons;
  });
  byId('remarks').replaceChildren(
      element('h2', '', 'Rules and decisions so far'),
      ...(items.length ? items : [element('p', '', 'None.')]));
}

function jump(side, row, block = 'center') {
  point(side, row);
  panes[side].reveal([row], block);
  drawRibbons();
}

// To what is left of a source line, on the preferred side if it has anything.
function goToLine(origin, side = cursor.side) {
  const {stage} = panes[side];
  const [row] = origin ? heirsOf(origin, stage) : [];
  jump(side, row ?? Math.max(0, stage.rows.findIndex((one) => one.origin)));
  cursor.origin = origin || cursor.origin;
}

function choose(side, index, isGraph) {
  const {origin} = cursor;
  const keepsRow = side !== cursor.side || index === panes[side].index;
  panes[side].show(index, isGraph);
  if (keepsRow) jump(cursor.side, cursor.row);
  else goToLine(origin);
  cursor.origin = origin;
  listRemarks();
  // The address is a bookmark for this view.
  const place = panes.map((pane) => `${pane.root.id}=${pane.stage.name}${pane.isGraph ? '.graph' : ''}`);
  history.replaceState(null, '', `#${place.join('&')}&line=${origin}`);
}

// Puts one pass's input on the left and its output on the right.
function stepPass(by) {
  const isStep = panes[1].index === panes[0].index + 1;
  const left = Math.max(0, Math.min(stages.length - 2, panes[0].index + (isStep ? by : 0)));
  panes.forEach((pane, side) => choose(side, Math.min(left + side, stages.length - 1), pane.isGraph));
}

function moveBy(count) {
  const {rows} = panes[cursor.side].stage;
  const stops = [...rows.keys()].filter((id) => id === cursor.row || rows[id].origin ||
                                                (rows[id].text.trim() && !panes[cursor.side].isGraph));
  const to = Math.max(0, Math.min(stops.length - 1, stops.indexOf(cursor.row) + count));
  jump(cursor.side, stops[to], 'nearest');
}

function switchSide(side) {
  if (side === cursor.side || stages.length === 1) return;
  goToLine(cursor.origin, side);
  panes[side].body.focus({preventScroll: true});
}

function setTheme(isDark) {
  document.documentElement.classList.toggle('dark', isDark);
}
const switchTheme = () => setTheme(!document.documentElement.classList.contains('dark'));

const KEYS = {
  ArrowDown: () => moveBy(1),
  ArrowUp: () => moveBy(-1),
  PageDown: () => moveBy(25),
  PageUp: () => moveBy(-25),
  End: () => moveBy(Infinity),
  Home: () => moveBy(-Infinity),
  ArrowLeft: () => switchSide(0),
  ArrowRight: () => switchSide(1),
  n: () => stepPass(1),
  p: () => stepPass(-1),
  g: () => panes[cursor.side].toggle.click(),
  f: () => panes[cursor.side].fit.click(),
  t: switchTheme,
  Escape: () => pin(cursor.side, cursor.row, false),
  ...Object.fromEntries(stages.map((_, i) => [i + 1, () => panes[cursor.side].tabs[i].click()])),
};

function pin(side, row, isPinned) {
  cursor.isPinned = isPinned;
  point(side, row);
}

function listen() {
  byId('last-stage').textContent = stages.length;
  document.onkeydown = (event) => {
    const isScrolling = event.target.closest?.('footer') && event.key.length > 1;
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (hasModifier || isScrolling || !Object.hasOwn(KEYS, event.key)) return;
    event.preventDefault();
    KEYS[event.key]();
  };
  panes.forEach((pane, side) => {
    const onRow = (act) => (event) => {
      const row = Number(event.target.closest('[data-row]')?.dataset.row);
      if (row >= 0) act(row, side === cursor.side && row === cursor.row);
    };
    pane.body.onmousemove = onRow((row, isCurrent) => {
      if (!isCurrent && !cursor.isPinned && !pane.showsNeighbours) point(side, row);
    });
    pane.body.onclick = onRow((row, isCurrent) => pin(side, row, !(isCurrent && cursor.isPinned)));
    pane.body.onscroll = drawRibbons;
  });
  window.onresize = drawRibbons;
  byId('theme').onclick = switchTheme;
}

function start() {
  const errors = source.messages.filter((message) => message.kind === 'error');
  document.title = `${data.path} – uir`;
  byId('path').textContent = data.path;
  byId('about').textContent = errors.length ? `not valid: ${errors.length} error${errors.length > 1 ? 's' : ''}`
                                            : `${data.dialect} dialect, for ${data.target}`;
  document.body.classList.toggle('invalid', errors.length > 0);
  setTheme(matchMedia('(prefers-color-scheme: dark)').matches);

  const place = new URLSearchParams(location.hash.slice(1));
  panes.forEach((pane, side) => {
    const [name, view] = (place.get(pane.root.id) ?? ['source', 'rangeify'][side]).split('.');
    pane.show(Math.max(0, stages.findIndex((stage) => stage.name === name)), view === 'graph');
  });
  if (errors.length) jump(0, errors[0].row);
  else goToLine(Number(place.get('line')));
  listRemarks();
  listen();
}

start();
