// One side of the page: a stage, as text or as a graph. page.js decides what is lit.
'use strict';

// Strings among the children become text nodes, so nothing from the user's file is ever markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) made.append(child);
  return made;
}

const UIR_WORDS = new RegExp([
  '(?<comment>#.*)', '(?<name>%\\w+)', '(?<keyword>(?<=%\\w+\\s*=\\s*)[a-z]\\w*)',
  '(?<key>\\b[a-z]\\w*=)', '(?<number>-?\\b(\\d[\\d.]*(e[-+]?\\d+)?|true|false|inf|nan)\\b)',
].join('|'), 'g');
const C_WORDS = new RegExp([
  '(?<comment>//.*|/\\*.*?\\*/)', '(?<key>^\\s*#\\s*\\w+)', '(?<number>\\b\\d[\\w.]*)',
  '(?<keyword>\\b(for|if|else|return|static|inline|const|typedef|restrict|template|typename|__\\w+__|__sync\\w+)\\b)',
  '(?<name>\\b(void|float|int|bool|char|\\w+_t|[fiu]32x\\d+|threadIdx|block(Idx|Dim))\\b)',
].join('|'), 'g');

const isCode = (stage) => stage.name === 'c' || stage.name === 'cuda';
const labelOf = (stage) => isCode(stage) ? stage.name.toUpperCase() : stage.name;

function highlighted(text, words) {
  const code = element('code');
  let done = 0;
  for (const match of text.matchAll(words)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    code.append(text.slice(done, match.index), element('span', kind, match[0]));
    done = match.index + match[0].length;
  }
  code.append(text.slice(done));
  return code;
}

// The ranges of the loops around a row, outermost first.
function loopsAround(stage, row) {
  const loops = [];
  for (let at = row.loop; at >= 0; at = stage.rows[at].loop) loops.unshift(stage.rows[at]);
  return loops;
}

const ROWS_IN_A_CHUNK = 100;  // a chunk that is off the screen is not laid out
const MOST_NEIGHBOURS = 12;

class Pane {
  constructor(root, stages, onChoose) {
    this.root = root;
    this.stages = stages;
    this.tabs = stages.map((stage, index) => {
      const size = stage.rows.filter((row) => row.name).length || stage.rows.length;
      const tab = element('button', '', labelOf(stage));
      tab.title = `${size} ${isCode(stage) ? 'lines' : 'statements'} (key ${index + 1})`;
      tab.onclick = () => onChoose(index, this.isGraph);
      return tab;
    });
    this.toggle = element('button', 'toggle', 'Graph');
    this.toggle.onclick = () => onChoose(this.index, !this.isGraph);
    this.fit = element('button', 'toggle', 'Fit');
    this.fit.onclick = () => this.fit.setAttribute('aria-pressed', this.body.classList.toggle('fit'));
    this.job = element('p');
    this.body = element('div', 'body');
    this.body.tabIndex = 0;
    root.append(element('nav', '', ...this.tabs),
                element('div', 'job', this.job, this.fit, this.toggle), this.body);
  }

  show(index, isGraph) {
    this.index = index;
    this.stage = this.stages[index];
    this.toggle.hidden = !this.stage.rows.some((row) => row.kind);
    this.isGraph = isGraph && !this.toggle.hidden;
    this.toggle.setAttribute('aria-pressed', this.isGraph);
    this.fit.hidden = !this.isGraph || this.showsNeighbours;
    this.tabs.forEach((tab, i) => tab.setAttribute('aria-pressed', i === index));
    this.job.textContent = this.stage.job;
    this.elements = [];  // by row, for the rows that are drawn
    this.marked = [];
    this.centre = null;
    this.body.replaceChildren();
    this.body.scrollTo(0, 0);
    if (!this.isGraph) this.drawText();
    else if (this.stage.svg) this.drawGraph();
  }

  adopt(drawn, id) {
    drawn.dataset.row = id;
    this.elements[id] = drawn;
    return drawn;
  }

  drawRow(row, id) {
    // Bars show the depth, except in the user's own text, which keeps its own indentation.
    const isC = isCode(this.stage);
    const bars = isC ? row.text.match(/^ */)[0].length >> 1 : this.index && loopsAround(this.stage, row).length;
    const code = highlighted(isC ? row.text.slice(2 * bars) : row.text, isC ? C_WORDS : UIR_WORDS);
    const drawn = element('div', 'row', element('span', 'gutter', row.number));
    if (row.origin) drawn.style.setProperty('--origin', `hsl(${row.origin * 137.5} 65% 58%)`);
    drawn.append(...Array.from({length: bars}, () => element('i')), code);
    if (row.type && row.type !== 'void') drawn.append(element('span', 'type', row.interval || row.type));
    return this.adopt(drawn, id);
  }

  drawText() {
    const text = element('div', 'text');
    this.stage.rows.forEach((row, id) => {
      if (id % ROWS_IN_A_CHUNK === 0) text.append(element('div', 'chunk'));
      text.lastChild.append(this.drawRow(row, id));
    });
    for (const chunk of text.children) chunk.style.setProperty('--rows', chunk.childElementCount);
    for (const {row, kind, text: said} of [...this.stage.messages].reverse()) {
      this.elements[row].classList.add(kind);
      const [first, ...rest] = said.split('\n');
      this.elements[row].after(
          element('pre', `message ${kind}`, element('strong', '', first), '\n', rest.join('\n')));
    }
    this.body.append(text);
  }

  drawGraph() {
    const svg = new DOMParser().parseFromString(this.stage.svg, 'image/svg+xml').documentElement;
    for (const title of svg.querySelectorAll('title')) title.remove();
    for (const node of svg.querySelectorAll('.node')) {
      this.adopt(node, Number(node.getAttribute('class').match(/\br(\d+)$/)[1]));
    }
    // Unless asked to fit, it does not shrink so far that it cannot be read.
    svg.style.minWidth = `${svg.viewBox.baseVal.width * 0.9}px`;
    this.body.append(svg);
  }

  // In place of a graph that is too large: one statement, between its operands and its users.
  drawNeighbours(id) {
    const {rows} = this.stage;
    if (this.centre === id) return;
    this.centre = id;
    this.elements = [];
    const tier = (ids) => {
      const boxes = ids.slice(0, MOST_NEIGHBOURS).map((i) => this.adopt(
          element('div', `box ${rows[i].kind}`, highlighted(rows[i].text, UIR_WORDS)), i));
      if (ids.length > boxes.length) boxes.push(`and ${ids.length - boxes.length} more`);
      return element('div', 'tier', ...boxes);
    };
    const users = [...rows.keys()].filter((i) => rows[i].operands?.includes(id));
    const tiers = [[...new Set(rows[id].operands)], [id], users].filter((ids) => ids.length);
    this.body.replaceChildren(element('div', 'neighbours', ...tiers.map(tier), element('p', '',
        'A whole graph needs a small stage, and Graphviz. Click to walk this one.')));
  }

  get showsNeighbours() {
    return this.isGraph && !this.stage.svg;
  }

  // `marks` gives the rows for each class.
  mark(marks) {
    for (const [drawn, name] of this.marked) drawn.classList.remove(name);
    this.marked = Object.entries(marks)
        .flatMap(([name, ids]) => ids.map((id) => [this.elements[id], name]))
        .filter(([drawn]) => drawn);
    for (const [drawn, name] of this.marked) drawn.classList.add(name);
  }

  // Scrolls to the first of the rows, unless one of them is in sight.
  reveal(ids, block) {
    const drawn = ids.map((id) => this.elements[id]).filter(Boolean);
    const frame = this.body.getBoundingClientRect();
    const inSight = (box) => box.top >= frame.top && box.bottom <= frame.bottom &&
                             box.right > frame.left && box.left < frame.right;
    if (drawn.some((one) => inSight(one.getBoundingClientRect()))) return;
    drawn[0]?.scrollIntoView({block, inline: 'center'});
  }

  // The [top, bottom] on the screen of each run of adjacent rows, held within the pane.
  runsOf(ids) {
    const frame = this.body.getBoundingClientRect();
    const held = (y) => Math.max(frame.top, Math.min(frame.bottom, y));
    const runs = [];
    for (const id of this.isGraph ? [] : ids) {
      const {top, bottom} = this.elements[id].getBoundingClientRect();
      if (runs.length && held(top) - runs.at(-1)[1] < 1) runs.at(-1)[1] = held(bottom);
      else runs.push([held(top), held(bottom)]);
    }
    return runs;
  }
}
