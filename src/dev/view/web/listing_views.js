// What a pane can show. These views draw rows, as text or as a graph; page.js decides which are lit.

const ROWS_IN_A_CHUNK = 100;
const MOST_NEIGHBOURS = 12;

class View {
  constructor(body, listing) {
    this.body = body;
    this.listing = listing;
    this.elements = new Map();  // by row, for the rows that are drawn
    this.marks = {};
  }

  adopt(drawn, id) {
    drawn.dataset.row = id;
    this.elements.set(id, drawn);
    return drawn;
  }

  // `marks` has the rows for each class.
  mark(marks) {
    const set = (isOn) => Object.entries(this.marks).forEach(([name, ids]) =>
      ids.forEach((id) => this.elements.get(id)?.classList.toggle(name, isOn)));
    set(false);
    this.marks = marks;
    set(true);
  }

  // Scrolls to the first of the rows, unless one of them is in sight.
  reveal(ids, block) {
    const frame = this.body.getBoundingClientRect();
    const inSight = (box) => box && box.top >= frame.top && box.bottom <= frame.bottom &&
                             box.right > frame.left && box.left < frame.right;
    if (!ids.length || ids.some((id) => inSight(this.elements.get(id)?.getBoundingClientRect()))) return;
    this.drawAround(ids[0]);
    this.elements.get(ids[0])?.scrollIntoView({block, inline: 'center'});
  }

  drawAround() {}
  redraw() {}
  close() {}
  runsOf() { return []; }
}

// Rows are made a chunk at a time, as they come near the screen.
class TextView extends View {
  constructor(body, listing, {showsDepth}) {
    super(body, listing);
    this.showsDepth = showsDepth;
    this.watcher = new IntersectionObserver((seen) => {
      for (const {target, isIntersecting} of seen) if (isIntersecting) this.fill(this.chunks.indexOf(target));
    }, {root: body, rootMargin: '100%'});
    this.chunks = [];
    for (let left = listing.rows.length; left > 0; left -= ROWS_IN_A_CHUNK) {
      const chunk = element('div', 'chunk');
      chunk.style.setProperty('--rows', Math.min(left, ROWS_IN_A_CHUNK));
      this.watcher.observe(chunk);
      this.chunks.push(chunk);
    }
    body.append(element('div', 'text', ...this.chunks));
    this.fill(0);
  }

  fill(index) {
    const chunk = this.chunks[index];
    if (!chunk || chunk.firstChild) return;
    const first = index * ROWS_IN_A_CHUNK;
    this.listing.rows.slice(first, first + ROWS_IN_A_CHUNK).forEach((row, i) => {
      const drawn = row.folded ? this.drawFold(row) : this.adopt(this.drawRow(row), first + i);
      chunk.append(drawn);
      for (const {kind, text} of this.listing.messagesOn(first + i)) {
        const [head, ...rest] = text.split('\n');
        drawn.classList.add(kind);
        chunk.append(element('pre', `message ${kind}`, element('strong', '', head), '\n', rest.join('\n')));
      }
    });
    this.mark(this.marks);
  }

  drawAround(id) {
    for (const by of [-1, 0, 1]) this.fill(Math.floor(id / ROWS_IN_A_CHUNK) + by);
  }

  drawFold({folded}) {
    return element('div', 'fold', `${counted(folded, 'line')} of repeated layers`);
  }

  // Bars show the depth, except in the user's own text, which keeps its own indentation.
  drawRow(row) {
    const isC = this.listing.words === C_WORDS;
    const bars =
        isC ? row.text.match(/^ */)[0].length >> 1 : this.showsDepth && this.listing.loopsAround(row).length;
    const text = isC ? row.text.slice(2 * bars) : bars ? row.text.trimStart() : row.text;
    const drawn = element('div', 'row', element('span', 'gutter', row.number));
    if (row.origin) drawn.style.setProperty('--origin', `hsl(${row.origin * 137.5} 65% 58%)`);
    drawn.append(
        ...Array.from({length: bars}, () => element('i')), highlighted(elided(text), this.listing.words));
    if (row.type && row.type !== 'void') drawn.append(element('span', 'type', row.interval || row.type));
    return drawn;
  }

  close() { this.watcher.disconnect(); }

  // The [top, bottom] on the screen of each run of adjacent rows, held within the pane.
  runsOf(ids) {
    const frame = this.body.getBoundingClientRect();
    const held = (y) => clamped(y, frame.top, frame.bottom);
    const runs = [];
    for (const id of ids.filter((one) => this.elements.has(one))) {
      const {top, bottom} = this.elements.get(id).getBoundingClientRect();
      if (runs.length && held(top) - runs.at(-1)[1] < 1) runs.at(-1)[1] = held(bottom);
      else runs.push([held(top), held(bottom)]);
    }
    return runs;
  }
}

class GraphView extends View {
  constructor(body, listing, text) {
    super(body, listing);
    const svg = new DOMParser().parseFromString(text, 'image/svg+xml').documentElement;
    for (const title of svg.querySelectorAll('title')) title.remove();
    for (const node of svg.querySelectorAll('.node')) {
      this.adopt(node, Number(node.getAttribute('class').match(/\br(\d+)$/)[1]));
    }
    // Unless asked to fit, it does not shrink so far that it cannot be read.
    svg.style.minWidth = `${svg.viewBox.baseVal.width * 0.9}px`;
    body.append(svg);
  }
}

// In place of a graph that is too large: one statement, between its operands and its users.
class NeighboursView extends View {
  mark(marks) {
    const id = marks.cursor[0] ?? marks.lit[0] ?? marks.heir[0] ?? this.centre;
    if (id !== this.centre) this.draw(id);
    super.mark(marks);
  }

  draw(id) {
    const {rows} = this.listing;
    this.centre = id;
    this.elements.clear();
    const box = (i) =>
        this.adopt(element('div', `box ${rows[i].kind}`, highlighted(elided(rows[i].text), UIR_WORDS)), i);
    const tier = (ids) => {
      const boxes = ids.slice(0, MOST_NEIGHBOURS).map(
          (i) => rows[i].folded ? element('div', 'fold', 'a repeated layer') : box(i));
      if (ids.length > boxes.length) boxes.push(`and ${ids.length - boxes.length} more`);
      return element('div', 'tier', ...boxes);
    };
    const users = [...rows.keys()].filter((i) => rows[i].operands.includes(id));
    const tiers = [[...new Set(rows[id].operands)], [id], users].filter((ids) => ids.length);
    this.body.replaceChildren(element('div', 'neighbours', ...tiers.map(tier), element('p', '',
        'A whole graph needs a small stage, and Graphviz. Click to walk this one.')));
  }
}
