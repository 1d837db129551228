// The order in which a stage's loops go over their output and their operands.

const MOST_ARRAYS = 9;
const MOST_PIXELS_A_CELL = 48;
const GAP = 20;      // between pictures, as in the style sheet
const CAPTION = 24;  // above each

// The [width, height] of a grid in a box. A thin one is drawn thicker than it is.
function fitted([rows, columns], width, height) {
  const aspect = clamped(columns / rows, 1 / 5, 5);
  const across = Math.min(width, height * aspect, columns * MOST_PIXELS_A_CELL);
  return [across, Math.min(across / aspect, rows * MOST_PIXELS_A_CELL)];
}

// [left, top, output], if the arrays have the shapes of a matrix product.
function asProduct(inputs, outputs) {
  if (inputs.length !== 2 || outputs.length !== 1) return null;
  const [rows, columns] = gridOf(outputs[0]);
  const fits = ([left, top]) => gridOf(left)[0] === rows && gridOf(top)[1] === columns && gridOf(left)[1] === gridOf(top)[0];
  return [inputs, [...inputs].reverse()].find(fits)?.concat(outputs);
}

// As in a textbook: the rows of one operand and the columns of the other line up with the output's.
function productSizes([left, , output], width, height) {
  const [room, depth] = [[width - GAP, height - GAP - 2 * CAPTION], gridOf(left)[1]];
  const [across, down] = fitted(gridOf(output), 0.62 * room[0], 0.62 * room[1]);
  const deep = (rest) => Math.min(rest, depth * MOST_PIXELS_A_CELL, Math.max(across, down));
  return [[deep(room[0] - across), down], [across, deep(room[1] - down)], [across, down]];
}

function gridSizes(arrays, width, height) {
  const columns = Math.ceil(Math.sqrt(arrays.length));
  const rows = Math.ceil(arrays.length / columns);
  return arrays.map((array) => fitted(gridOf(array), (width + GAP) / columns - GAP - 1, (height + GAP) / rows - GAP - CAPTION));
}

function walksOf(stage) {
  return stage.loops.walks ??= stage.loops.contents.walks.map((json) => new Walk(json)).filter(({chain}) => chain.length);
}

class WalkView extends View {
  constructor(body, stage, {step, by, origin, onStep}) {
    super(body, stage.loops.contents.outline);
    this.onStep = onStep;
    this.walks = walksOf(stage);
    this.menu = element('select', '', ...this.walks.map((walk) => element('option', '', titleOf(walk.origin))));
    Object.assign(this.menu, {hidden: this.walks.length < 2, ariaLabel: 'Loops to draw'});
    this.menu.onchange = () => this.choose(this.walks[this.menu.selectedIndex]);
    this.loops = element('div', 'loops');
    this.board = element('div', 'board');
    this.note = element('p', 'aside');
    this.stepper = new Stepper((index) => this.draw(index));
    body.append(element('div', 'steps', this.stepper.root, this.menu, this.loops, this.board, this.note));
    const busiest = this.walks.reduce((a, b) => b.work > a.work ? b : a);
    this.start = () => this.choose(this.walks.find((walk) => walk.origin === origin) ?? busiest, by, step);
  }

  choose(walk, by, step = 0) {
    this.walk = walk;
    this.depth = 1 + walk.chain.findIndex(({name}) => name === by) || walk.usualDepth;
    this.by = walk.chain[this.depth - 1].name;
    this.menu.selectedIndex = this.walks.indexOf(walk);
    const count = walk.open(this.depth);
    this.note.textContent = this.notes().join(' ');
    this.drawLoops([]);
    this.layOut();
    this.stepper.start(count, step);
  }

  get arrays() {
    const shown = this.walk.isTooLarge ? [] : this.walk.arrays.filter(({isShown}) => isShown);
    return shown.sort((a, b) => (a.writes.length > 0) - (b.writes.length > 0));
  }

  notes() {
    const {arrays, root, chain, isTooLarge} = this.walk;
    const namesOf = (some) => [...new Set(some.map(({name}) => name))].join(', ');
    const gathered = namesOf(root.accesses.filter(({offset}) => !offset).map(({array}) => array));
    return [
      isTooLarge && 'These loops touch too many elements to draw.',
      ...arrays.filter(({copy}) => copy).map(({name, copy}) => `${name} is read through its copy ${copy.name}.`),
      gathered && `Not drawn, since data decides where: ${gathered}.`,
      this.arrays.length > MOST_ARRAYS && `No room for ${namesOf(this.arrays.slice(0, -MOST_ARRAYS))}.`,
      chain.slice(0, this.depth).some(({axis}) => !['loop', 'upcast'].includes(axis)) && 'Parallel trips are drawn in turn.',
    ].filter(Boolean);
  }

  layOut() {
    const isOutput = ({writes}) => writes.length > 0;
    const product = asProduct(this.arrays.filter((array) => !isOutput(array)), this.arrays.filter(isOutput));
    const arrays = product ?? this.arrays.slice(-MOST_ARRAYS);
    const [width, height] = [Math.max(300, this.board.clientWidth - 2 * GAP), Math.max(300, this.board.clientHeight - GAP)];
    const sizes = (product ? productSizes : gridSizes)(arrays, width, height);
    this.pictures = new Map(arrays.map((array, i) => [array, new Picture(array, ...sizes[i])]));
    this.visit(this.walk.shown, 0, (picture, at, step) => picture.reach(at, step));
    this.pictures.forEach((picture) => picture.findTiles());
    const figures = [...this.pictures.values()].map(({root}) => root);
    this.board.classList.toggle('product', Boolean(product));
    this.board.replaceChildren(...(product ? [this.legend(), figures[1], figures[0], figures[2]] : figures));
  }

  legend() {
    const entry = (look, text) => element('div', '', element('i', look), text);
    return element('div', 'legend', entry('now', 'this step'), entry('soon', 'being summed'),
                   entry('order', 'reached first to last'), entry('order ahead', 'not reached yet'));
  }

  visit(accesses, held, act) {
    for (const access of this.walk.isTooLarge ? [] : accesses) {
      this.walk.visit(access, held, (array, at, step) => this.pictures.has(array) && act(this.pictures.get(array), at, step));
    }
  }

  drawLoops(open) {
    this.loops.replaceChildren('Step by', ...this.walk.chain.map(({name, trips, axis}, level) => {
      const loop = open.find((one) => one.name === name);
      const chip = button('toggle', loop ? `${name} = ${this.walk.counters[loop.counter]}` : name,
                          () => this.choose(this.walk, name), `${name} < ${trips}${axis === 'loop' ? '' : ` ${axis}`}`);
      chip.setAttribute('aria-pressed', level + 1 === this.depth);
      return chip;
    }));
  }

  draw(step) {
    const {walk} = this;
    const {loops, statements} = walk.seek(step);
    const shownIn = (some) => some.flatMap(({accesses}) => accesses).filter((access) => walk.shown.includes(access));
    const writesIn = (some) => shownIn(some).filter(({writes}) => writes);
    this.drawLoops(loops);
    this.pictures.forEach((picture) => picture.clear());
    this.visit(shownIn(statements), loops.length, (picture, at) => picture.light(at, NOW));
    // A step of a fold writes only accumulators. They are for what the loop around it writes.
    const level = writesIn(statements).length ? -1 : loops.findLastIndex((loop) => writesIn([loop]).length);
    if (level >= 0) this.visit(this.pendingWrites(loops, level, writesIn), level + 1, (picture, at) => picture.light(at, SOON));
    this.pictures.forEach((picture) => picture.draw(step));
    const lines = statements.flatMap(({accesses}) => accesses).map(({line}) => line);
    this.onStep({origin: walk.origin, outline: this.listing, lines});
  }

  pendingWrites(loops, level, writesIn) {
    const {body} = loops[level];
    const next = body.slice(body.indexOf(loops[level + 1]) + 1).find((one) => writesIn([one]).length);
    return next ? writesIn([next]) : [];
  }

  redraw() { this.choose(this.walk, this.by, this.stepper.step); }
  close() { this.stepper.run(false); }
}
