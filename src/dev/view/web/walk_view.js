// The order in which a stage's loops go over their output and their operands.

const MOST_ARRAYS = 9;
const MOST_PIXELS_A_CELL = 72;
const GAP = 20;      // between pictures, as in the style sheet
const CAPTION = 24;  // above each

// The [width, height] of a grid in a box. A thin one is drawn thicker than it is.
function fitted([rows, columns], width, height) {
  const aspect = clamped(columns / rows, 1 / 3, 3);
  const across = Math.min(width, height * aspect, columns * MOST_PIXELS_A_CELL);
  return [across, Math.min(across / aspect, rows * MOST_PIXELS_A_CELL)];
}

// The [row, column] at which the second step of a walk starts in each array.
function cornersOf(walk) {
  const corners = new Map();
  const {loops, statements} = walk.seek(Math.min(1, walk.open(walk.usualDepth) - 1));
  for (const access of walk.shownIn(statements)) {
    walk.visit(
        access, loops.length,
        (array, at) =>
            corners.has(array) || corners.set(array, [Math.floor(at / array.columns), at % array.columns]));
  }
  return corners;
}

// [left, top, output, ...others], if the arrays have the shapes of a matrix product and move as its do.
function asProduct(walk, arrays) {
  const [inputs, [output, more]] =
      [false, true].map((isOutput) => arrays.filter(({writes}) => writes.length > 0 === isOutput));
  if (!output || more || inputs.length > 4) return null;
  const corners = cornersOf(walk);
  const follows = (input, axis) => gridOf(input)[axis] === gridOf(output)[axis] &&
      corners.get(input)?.[axis] === corners.get(output)?.[axis];
  const fits = ([left, top]) => left !== top && follows(left, 0) && follows(top, 1) &&
      gridOf(left)[1] === gridOf(top)[0] && gridOf(top)[0] > 1;
  const pair = inputs.flatMap((left) => inputs.map((top) => [left, top])).find(fits);
  return pair && [...pair, output, ...inputs.filter((input) => !pair.includes(input))];
}

// As in a textbook: the rows of one operand and the columns of the other line up with the output's.
function productSizes([left, , output, ...others], width, height) {
  const [rows, columns] = gridOf(output);
  const share = (room, mine, depth) =>
      [Math.min(0.6 * room, mine * MOST_PIXELS_A_CELL), Math.min(0.4 * room, depth * MOST_PIXELS_A_CELL)];
  const [across, leftWidth] = share(width - GAP, columns, gridOf(left)[1]);
  const [down, topHeight] = share(height - GAP - 2 * CAPTION, rows, gridOf(left)[1]);
  return [
    [leftWidth, down], [across, topHeight], [across, down],
    ...others.map(
        (other) =>
            fitted(gridOf(other), leftWidth, Math.max(CAPTION, topHeight / others.length - 2 * CAPTION)))
  ];
}

function gridSizes(arrays, width, height) {
  const columns = Math.ceil(Math.sqrt(arrays.length));
  const rows = Math.ceil(arrays.length / columns);
  return arrays.map(
      (array) =>
          fitted(gridOf(array), (width + GAP) / columns - GAP - 1, (height + GAP) / rows - GAP - CAPTION));
}

function drawLegend() {
  const entry = (look, text, mark = '') => element('div', '', element('i', look, mark), text);
  return element(
      'div', 'legend', entry('now', 'this step'), entry('soon', 'being summed'),
      entry('order', 'reached, in order'), entry('order ahead', 'still to come'),
      entry('first', 'first step there', '7'));
}

function walksOf(stage) {
  return stage.loops.walks ??=
             stage.loops.contents.walks.map((json) => new Walk(json)).filter(({chain}) => chain.length);
}

class WalkView extends View {
  constructor(body, stage, {step, by, origin, onStep}) {
    super(body, stage.loops.contents.outline);
    this.onStep = onStep;
    this.walks = walksOf(stage);
    this.menu =
        element('select', '', ...this.walks.map((walk) => element('option', '', titleOf(walk.origin))));
    Object.assign(this.menu, {hidden: this.walks.length < 2, ariaLabel: 'Loops to draw'});
    this.menu.onchange = () => this.choose(this.walks[this.menu.selectedIndex]);
    this.loops = element('div', 'loops');
    this.board = element('div', 'board');
    this.legend = drawLegend();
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
    const product = asProduct(walk, this.arrays);
    const count = walk.open(this.depth);
    this.note.textContent = this.notes().join(' ');
    this.drawLoops([]);
    this.layOut(product);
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
      ...arrays.flatMap(({name, copy}) => copy && `${name} is read through its copy ${copy.name}.`),
      gathered && `Not drawn, since data decides where: ${gathered}.`,
      this.arrays.length > MOST_ARRAYS && `No room for ${namesOf(this.arrays.slice(0, -MOST_ARRAYS))}.`,
      chain.slice(0, this.depth).some(({axis}) => !['loop', 'upcast'].includes(axis)) &&
          'Parallel trips are drawn in turn.',
    ].filter(Boolean);
  }

  layOut(product) {
    const arrays = product ?? this.arrays.slice(-MOST_ARRAYS);
    // A product leaves a corner free, for the legend or for such operands as a bias.
    const hasCorner = product?.length === 3;
    if (hasCorner) this.legend.remove();
    else this.board.after(this.legend);
    const [width, height] =
        [Math.max(300, this.board.clientWidth - 2 * GAP), Math.max(300, this.board.clientHeight - GAP)];
    const sizes = (product ? productSizes : gridSizes)(arrays, width, height);
    this.pictures = new Map(arrays.map((array, i) => [array, new Picture(array, ...sizes[i])]));
    this.visit(this.walk.shown, 0, (picture, at, step) => picture.reach(at, step));
    this.pictures.forEach((picture) => picture.findTiles());
    const figures = [...this.pictures.values()].map(({root}) => root);
    const [left, top, output, ...others] = figures;
    this.board.classList.toggle('product', Boolean(product));
    const corner = () => hasCorner ? this.legend : element('div', '', ...others);
    this.board.replaceChildren(...(product ? [corner(), top, left, output] : figures));
  }

  visit(accesses, held, act) {
    for (const access of this.walk.isTooLarge ? [] : accesses) {
      this.walk.visit(
          access, held,
          (array, at, step) => this.pictures.has(array) && act(this.pictures.get(array), at, step));
    }
  }

  drawLoops(open) {
    this.loops.replaceChildren('Step by', ...this.walk.chain.map(({name, trips, axis}, level) => {
      const loop = open.find((one) => one.name === name);
      const chip = button(
          'toggle', loop ? `${name} = ${this.walk.counters[loop.counter]}` : name,
          () => this.choose(this.walk, name), `${name} < ${trips}${axis === 'loop' ? '' : ` ${axis}`}`);
      chip.setAttribute('aria-pressed', level + 1 === this.depth);
      return chip;
    }));
  }

  draw(step) {
    const {walk} = this;
    const {loops, statements} = walk.seek(step);
    this.drawLoops(loops);
    this.pictures.forEach((picture) => picture.clear());
    this.visit(walk.shownIn(statements), loops.length, (picture, at) => picture.light(at, NOW));
    if (!walk.writesIn(statements).length) this.lightPending(loops);
    this.pictures.forEach((picture) => picture.draw(step));
    const lines = statements.flatMap(({accesses}) => accesses).map(({line}) => line);
    this.onStep({origin: walk.origin, outline: this.listing, lines});
  }

  // A step of a fold writes only accumulators. They are for the next write of a loop around it.
  lightPending(loops) {
    for (let level = loops.length - 2; level >= 0; --level) {
      const {body} = loops[level];
      const next =
          body.slice(body.indexOf(loops[level + 1]) + 1).find((one) => this.walk.writesIn([one]).length);
      if (next)
        return this.visit(this.walk.writesIn([next]), level + 1, (picture, at) => picture.light(at, SOON));
    }
  }

  redraw() { this.choose(this.walk, this.by, this.stepper.step); }
  close() { this.stepper.run(false); }
}
