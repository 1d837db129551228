// One array of a walk, as a grid. Its cells are colored by when the walk first gets to them.

const THINNEST_TILE = 5;  // in pixels, for its edges to be drawn
const NOW = [255, 184, 28, 255];
const SOON = [255, 184, 28, 110];
const EARLY = [38, 178, 170];
const LATE = [98, 70, 214];

// Rows and columns. One long row is wrapped.
function gridOf({size, columns}) {
  const wrapped = columns === size && size > 64 ? 2 ** Math.ceil(Math.log2(size) / 2) : columns;
  return [Math.ceil(size / wrapped), wrapped];
}

class Picture {
  // It is `width` by `height` on the screen, and has no more cells than pixels.
  constructor(array, width, height) {
    [this.rows, this.columns] = gridOf(array);
    [this.width, this.height] = [Math.round(width), Math.round(height)];
    [this.across, this.down] = [Math.min(this.columns, this.width), Math.min(this.rows, this.height)];
    this.firstSteps = new Float64Array(this.across * this.down).fill(Infinity);
    this.colors = new Map();  // of the cells that the current step lights
    this.canvas = element('canvas');
    Object.assign(
        this.canvas, {width: this.width * devicePixelRatio, height: this.height * devicePixelRatio});
    Object.assign(this.canvas.style, {width: `${this.width}px`, height: `${this.height}px`});
    this.touched = element('span', 'touched');
    this.isWrapped = this.columns !== array.columns;
    const shape = array.columns === array.size ? array.size : `${this.rows}×${this.columns}`;
    this.root = element(
        'figure', '', element('figcaption', '', element('b', '', array.name), ` ${shape}`, this.touched),
        this.canvas);
    this.root.style.width = `${Math.max(this.width, 170)}px`;
    this.root.title = `${array.name} ${shape}`;
    this.clear();
  }

  cellOf(at) {
    return Math.floor(Math.floor(at / this.columns) * this.down / this.rows) * this.across +
           Math.floor(at % this.columns * this.across / this.columns);
  }

  reach(at, step) {
    const cell = this.cellOf(at);
    if (step < this.firstSteps[cell]) this.firstSteps[cell] = step;
  }

  clear() {
    this.colors.clear();
    this.box = [Infinity, -1, Infinity, -1];
  }

  light(at, color) {
    this.colors.set(this.cellOf(at), color);
    const [row, column, {box}] = [Math.floor(at / this.columns), at % this.columns, this];
    this.box =
        [Math.min(box[0], row), Math.max(box[1], row), Math.min(box[2], column), Math.max(box[3], column)];
  }

  // A tile is the cells that one step is the first to reach. They are in the order of the walk.
  findTiles() {
    const tiles = new Map();
    this.firstSteps.forEach((step, cell) => {
      if (step === Infinity) return;
      const [x, y] = [cell % this.across, Math.floor(cell / this.across)];
      if (!tiles.has(step)) tiles.set(step, {step, cells: 0, left: x, right: x, top: y});
      const tile = tiles.get(step);
      Object.assign(tile, {
        cells: tile.cells + 1,
        left: Math.min(tile.left, x),
        right: Math.max(tile.right, x + 1),
        bottom: y + 1
      });
    });
    this.tiles = [...tiles.values()].sort((a, b) => a.step - b.step);
    this.tiles.forEach((tile, rank) => tile.lateness = rank / Math.max(1, tiles.size - 1));
    const isThick = ({left, right, top, bottom}) =>
        Math.min(this.x(right - left), this.y(bottom - top)) >= THINNEST_TILE;
    this.hasEdges = 2 * this.tiles.filter(isThick).length > tiles.size;
    this.lateness = this.firstSteps.map((step) => tiles.get(step)?.lateness ?? 0);
  }

  draw(step) {
    const pen = this.canvas.getContext('2d');
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.cellsAt(step), 0, 0, this.width, this.height);
    const {color: ink, backgroundColor: paper} = getComputedStyle(this.canvas);
    if (this.hasEdges) this.drawEdges(pen, paper);
    if (this.colors.size && this.isSolid) this.drawFrame(pen, ink);
    if (this.hasEdges) this.drawNumbers(pen, step, ink);
    this.touched.textContent = this.colors.size && !this.isWrapped ? this.boxText() : '';
  }

  // As slices, which leave out their ends. A scattered step touches only some of its box.
  boxText() {
    const [top, bottom, left, right] = this.box;
    const slice = (first, last) => first === last ? first : `${first}:${last + 1}`;
    const slices = this.rows > 1 ? `${slice(top, bottom)}, ${slice(left, right)}` : slice(left, right);
    return `${this.isSolid ? '' : 'in '}[${slices}]`;
  }

  cellsAt(step) {
    const image = new ImageData(this.across, this.down);
    this.firstSteps.forEach((first, cell) => {
      if (first === Infinity) return;
      for (let i = 0; i < 3; ++i)
        image.data[4 * cell + i] = EARLY[i] + (LATE[i] - EARLY[i]) * this.lateness[cell];
      image.data[4 * cell + 3] = first <= step ? 235 : 60;
    });
    for (const [cell, color] of this.colors) image.data.set(color, 4 * cell);
    const canvas = Object.assign(element('canvas'), {width: this.across, height: this.down});
    canvas.getContext('2d').putImageData(image, 0, 0);
    return canvas;
  }

  x(cell) { return cell * this.width / this.across; }
  y(cell) { return cell * this.height / this.down; }

  drawEdges(pen, color) {
    if (!this.edges) {
      this.edges = new Path2D();
      this.firstSteps.forEach((step, cell, steps) => {
        const [column, row] = [cell % this.across, Math.floor(cell / this.across)];
        const [x, y] = [Math.round(this.x(column)), Math.round(this.y(row))];
        if (column && steps[cell - 1] !== step) this.edges.rect(x, y, 1, Math.round(this.y(row + 1)) - y);
        if (row && steps[cell - this.across] !== step)
          this.edges.rect(x, y, Math.round(this.x(column + 1)) - x, 1);
      });
    }
    pen.fillStyle = color;
    pen.fill(this.edges);
  }

  // The step that first gets to each tile, if most have room for it.
  drawNumbers(pen, step, ink) {
    const digits = String(this.tiles.at(-1)?.step + 1).length;
    const room = ({left, right, top, bottom, cells}) => cells < (right - left) * (bottom - top) ? 0 :
        Math.min(this.x(right - left) / (0.65 * digits + 0.3), this.y(bottom - top));
    const roomy = this.tiles.filter((tile) => room(tile) >= 10);
    if (2 * roomy.length < this.tiles.length) return;
    const size = roomy.reduce((least, tile) => Math.min(least, Math.max(10, 0.7 * room(tile))), 18);
    Object.assign(
        pen, {font: `${size}px system-ui, sans-serif`, textAlign: 'center', textBaseline: 'middle'});
    for (const {left, right, top, bottom, step: first} of roomy) {
      const isLit = this.colors.get(top * this.across + left) === NOW;
      pen.fillStyle = isLit ? '#000' : first <= step ? '#fff' : ink;
      pen.fillText(first + 1, this.x((left + right) / 2), this.y((top + bottom) / 2) + 1);
    }
  }

  get isSolid() {
    const [top, bottom, left, right] = this.box;
    const [first, last] =
        [this.cellOf(top * this.columns + left), this.cellOf(bottom * this.columns + right)];
    const rowOf = (cell) => Math.floor(cell / this.across);
    return this.colors.size ===
        (rowOf(last) - rowOf(first) + 1) * (last % this.across - first % this.across + 1);
  }

  // Around what the step touches, so that even one element of a large array can be seen.
  drawFrame(pen, ink) {
    const [top, bottom, left, right] = this.box;
    const span = (first, last, scale) => {
      const length = Math.max(THINNEST_TILE, (last + 1 - first) * scale);
      return [(first + last + 1) * scale / 2 - length / 2, length];
    };
    const [[x, width], [y, height]] =
        [span(left, right, this.width / this.columns), span(top, bottom, this.height / this.rows)];
    Object.assign(pen, {strokeStyle: ink, fillStyle: `rgb(${NOW.slice(0, 3)})`, lineWidth: 1.5});
    if (Math.min(width, height) === THINNEST_TILE) pen.fillRect(x, y, width, height);
    pen.strokeRect(x, y, width, height);
  }
}
