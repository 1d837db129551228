// Joins the two panes: the line that is followed through both, the keys, and the address.

const panes = ['left', 'right'].map((id, side) =>
  new Pane(byId(id), (stage, mode) => choose(side, stage, mode), (step) => follow(side, step)));
// The row that is pointed at. A click pins it, so that the mouse can move without changing it.
// `origin` is the source line being followed, even through a stage in which nothing is left of it.
const cursor = {side: 0, row: 0, origin: 0, isPinned: false};
let lit = [[], []];

function point(side, row) {
  const {origin, operands} = panes[side].listing.rows[row];
  Object.assign(cursor, {side, row, origin});
  lit = panes.map(({listing, view, root}, i) => {
    const same = listing.rowsFrom(origin);
    const heirs = origin && !same.length ? heirsOf(origin, listing) : [];
    const related = same.length ? same : heirs;
    view.mark({lit: same, heir: heirs, cursor: i === side ? [row] : [], operand: i === side ? operands : []});
    root.classList.toggle('active', i === side);
    if (i !== side) view.reveal(related, 'center');
    return related;
  });
  document.body.classList.toggle('pinned', cursor.isPinned);
  inspect(panes[side].listing.rows[row], panes[side], panes[1 - side]);
  drawRibbons();
}

function drawRibbons() {
  const svg = byId('ribbons');
  const {top, width} = svg.getBoundingClientRect();
  const [near, far] = cursor.side === 0 ? [0, width] : [width, 0];
  const [from] = panes[cursor.side].view.runsOf([cursor.row]);
  const runs = from ? panes[1 - cursor.side].view.runsOf(lit[1 - cursor.side]) : [];
  svg.replaceChildren(...runs.map((to) => {
    const [a, b, c, d] = [...from, ...to].map((y) => y - top);
    const path = document.createElementNS(svg.namespaceURI, 'path');
    path.setAttribute('d', `M${near} ${a}C${width / 2} ${a} ${width / 2} ${c} ${far} ${c}` +
                           `V${d}C${width / 2} ${d} ${width / 2} ${b} ${near} ${b}Z`);
    return path;
  }));
}

function jump(side, row, block = 'center') {
  point(side, row);
  panes[side].view.reveal([row], block);
  drawRibbons();
}

// To what is left of a source line. With none, to the first error or the first line of real work.
function goToLine(origin, side = cursor.side) {
  const {listing, stage} = panes[side];
  const [heir] = origin ? heirsOf(origin, listing) : [];
  const first =
      listing.rows.findIndex((row) => row.origin && row.kind !== 'memory' && !row.text.startsWith('buffer '));
  jump(side, heir ?? stage.errors[0]?.row ?? Math.max(0, first));
  cursor.origin = origin || cursor.origin;
}

// A view on one side has taken a step. The other side lights what it is about.
function follow(side, {origin, outline, lines}) {
  const {listing, view} = panes[1 - side];
  if (listing === outline) {
    const rows = [...listing.rows.keys()].filter((id) => lines.includes(listing.rows[id].number));
    view.mark({lit: rows, heir: [], cursor: []});
    view.reveal(rows, 'center');
  } else {
    goToLine(origin, 1 - side);
  }
  // The keys stay with the view that steps.
  Object.assign(cursor, {side, row: 0, origin});
  panes.forEach(({root}, i) => root.classList.toggle('active', i === side));
  drawRibbons();
  bookmarkSoon();
}

function bookmark() {
  const place = new URLSearchParams();
  for (const {root, stage, mode, view} of panes) {
    place.set(root.id, mode === usualMode(stage) ? stage.name : `${stage.name}.${mode}`);
    if (view.by) place.set('by', view.by);
    if (view.stepper) place.set('step', view.stepper.step + 1);
  }
  place.set('line', cursor.origin);
  history.replaceState(null, '', `#${place}`);
}

// Browsers limit how often the address may change.
function bookmarkSoon() {
  clearTimeout(bookmarkSoon.timer);
  bookmarkSoon.timer = setTimeout(bookmark, 400);
}

// After a pane has been given a new view.
function settle(fresh) {
  // A picture needs the footer's room.
  document.body.classList.toggle('walking', panes.some(({mode}) => mode === 'walk'));
  listRemarks(Math.max(...panes.map(({stage}) => stage.index)), goToLine);
  for (const {stage, listing, view} of fresh) {
    if (stage.errors.length && listing === stage.contents.text) view.reveal([stage.errors[0].row], 'center');
  }
  for (const {view} of fresh) view.start?.();
}

function choose(side, stage, mode) {
  const {origin} = cursor;
  const before = panes[side].listing;
  panes[side].show(stage, mode, {origin});
  if (side !== cursor.side || panes[side].listing === before) jump(cursor.side, cursor.row);
  else goToLine(origin);
  cursor.origin = origin;
  settle([panes[side]]);
  const steps = panes[cursor.side].view.stepper;
  if (cursor.side !== side) steps?.go(steps.step);
  bookmark();
}

// Puts one pass's input on the left and its output on the right.
function stepPass(by) {
  const [left, right] = panes.map(({stage}) => stage.index);
  const first = clamped(left + (right === left + 1 ? by : 0), 0, stages.length - 2);
  panes.forEach((pane, side) => choose(side, stages[first + side] ?? stages[0], pane.wanted));
}

function moveBy(count) {
  const {listing: {rows}, mode, view} = panes[cursor.side];
  if (view.stepper) return view.stepper.move(count === Infinity ? view.stepper.count : count);
  const stops = [...rows.keys()].filter((id) => id === cursor.row || rows[id].origin ||
                                                (rows[id].text.trim() && mode !== 'graph'));
  jump(cursor.side, stops[clamped(stops.indexOf(cursor.row) + count, 0, stops.length - 1)], 'nearest');
}

function switchSide(side) {
  if (side === cursor.side || stages.length === 1) return;
  goToLine(cursor.origin, side);
  panes[side].body.focus({preventScroll: true});
}

// On this side if it has the mode, or else on the other. A second press goes back.
function switchMode(mode) {
  const pane = [panes[cursor.side], panes[1 - cursor.side]].find(({modes}) => !modes[mode].hidden);
  pane?.modes[pane.mode === mode ? usualMode(pane.stage) : mode].click();
}

function redraw() {
  for (const {view} of panes) view.redraw();
  drawRibbons();
}

function switchTheme() {
  document.documentElement.classList.toggle('dark');
  redraw();
}

const stepper = () => panes[cursor.side].view.stepper ?? panes[1 - cursor.side].view.stepper;

const KEYS = {
  'ArrowDown': () => moveBy(1),
  'ArrowUp': () => moveBy(-1),
  'PageDown': () => moveBy(25),
  'PageUp': () => moveBy(-25),
  'End': () => moveBy(Infinity),
  'Home': () => moveBy(-Infinity),
  'ArrowLeft': () => switchSide(0),
  'ArrowRight': () => switchSide(1),
  'n': () => stepPass(1),
  'p': () => stepPass(-1),
  '.': () => stepper()?.move(1),
  ',': () => stepper()?.move(-1),
  'r': () => stepper()?.runner.click(),
  'f': () => panes[cursor.side].fit.click(),
  't': switchTheme,
  'Escape': () => pin(cursor.side, cursor.row, false),
  ...Object.fromEntries(Object.entries(MODES).map(([mode, {key}]) => [key, () => switchMode(mode)])),
  ...Object.fromEntries(stages.slice(0, 9).map((_, i) => [i + 1, () => panes[cursor.side].tabs[i].click()])),
};

function pin(side, row, isPinned) {
  cursor.isPinned = isPinned;
  point(side, row);
}

function listen() {
  document.onkeydown = (event) => {
    const isTheTargets = event.target.closest?.('footer, input, select') && event.key.length > 1;
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (hasModifier || isTheTargets || !Object.hasOwn(KEYS, event.key)) return;
    event.preventDefault();
    KEYS[event.key]();
  };
  panes.forEach((pane, side) => {
    const onRow = (act) => (event) => {
      const row = Number(event.target.closest('[data-row]')?.dataset.row);
      if (row >= 0) act(row, side === cursor.side && row === cursor.row);
    };
    pane.body.onmousemove = onRow((row, isCurrent) => {
      if (!isCurrent && !cursor.isPinned && !(pane.view instanceof NeighboursView)) point(side, row);
    });
    pane.body.onclick = onRow((row, isCurrent) => pin(side, row, !(isCurrent && cursor.isPinned)));
    pane.body.onscroll = drawRibbons;
  });
  window.onresize = redraw;
  byId('theme').onclick = switchTheme;
}

function drawHeader() {
  const errors = stages.reduce((sum, stage) => sum + stage.errors.length, 0);
  const isInvalid = errors > 0 && stages.length === 1;
  const copies = data.repeats.reduce((sum, repeat) => sum + repeat.copies, 0);
  document.title = `${data.title} – uir`;
  byId('path').textContent = data.title;
  byId('about').textContent = isInvalid ? `not valid: ${counted(errors, 'error')}` : data.about;
  byId('last-stage').textContent = Math.min(9, stages.length);
  Object.assign(byId('folds'), {hidden: !copies, textContent: `${counted(copies, 'repeated layer')} folded`});
  byId('folds').onclick = () => goToLine(data.repeats[0].first);
  document.body.classList.toggle('invalid', isInvalid);
  document.documentElement.classList.toggle('dark', matchMedia('(prefers-color-scheme: dark)').matches);
}

// [stage, mode] for NAME or NAME.MODE. A dump's name may have dots of its own.
function viewNamed(text) {
  const named = (name) => stages.find((stage) => stage.name === name);
  const [, name, mode] = text?.match(/^(.*)\.(\w+)$/) ?? [];
  return named(text) ? [named(text)] : named(name) && [named(name), mode];
}

// What the right side opens with.
function mostTelling() {
  const wishes = [
    ({errors}) => errors.length, ({isUsers}) => isUsers, ({name}) => name === 'rangeify',
    ({change}) => change === 'some'
  ];
  return wishes.map((wish) => stages.slice(sourceStage.index + 1).find(wish)).find(Boolean) ?? stages.at(-1);
}

function start() {
  drawHeader();
  const place = new URLSearchParams(location.hash.slice(1));
  const origin = Number(place.get('line'));
  panes.forEach((pane, side) => {
    const [stage, mode] = viewNamed(place.get(pane.root.id)) ?? [side ? mostTelling() : sourceStage];
    pane.show(stage, mode, {origin, by: place.get('by'), step: place.get('step') - 1});
  });
  goToLine(origin);
  settle(panes);
  listen();
}

start();
