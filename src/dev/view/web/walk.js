// Runs the offsets of one nest of loops (see walks.h), to find what each step of it touches.
//
// The loops that are *open* take a step for each trip, and what is inside them is one step. No more
// trips are run than it takes: an access only runs the loops that its offset depends on.
// A read of a packed copy counts as a read of the element that was copied there.

const MOST_POINTS = 4e7;

const floorDiv = (a, b) => b ? Math.floor(a / b) : -1;
const OFFSET_OPS = {
  zero: () => 0,
  same: (a) => a,
  add: (a, b) => a + b,
  mul: Math.imul,
  max: (a, b) => Math.max(a, b),
  cmplt: (a, b) => Number(a < b),
  xor: (a, b) => a ^ b,
  where: (a, b, c) => a ? b : c,
  div: (a, b) => a / b | 0,
  mod: (a, b) => a % b | 0,
  shl: (a, b) => a << b,
  floordiv: floorDiv,
  floormod: (a, b) => a - floorDiv(a, b) * b,
};

// A function of the counters. Those that it reads are added to `used`.
function compiled({constant, terms}, used) {
  const scales = terms.map(([scale]) => scale);
  const atoms = terms.map(([, atom]) => {
    if (!Array.isArray(atom)) return used.add(atom) && atom;
    const op = OFFSET_OPS[atom[0]];
    const [a, b, c] = atom.slice(1).map((operand) => compiled(operand, used));
    return (counters) => op(a?.(counters), b?.(counters), c?.(counters));
  });
  return (counters) => {
    let sum = constant;
    for (let i = 0; i < atoms.length; ++i) {
      sum += Math.imul(scales[i], typeof atoms[i] === 'number' ? counters[atoms[i]] : atoms[i](counters));
    }
    return sum | 0;
  };
}

const tripsOf = (loops) => loops.reduce((product, loop) => product * loop.trips, 1);

class Walk {
  constructor({origin, arrays, body}) {
    this.origin = origin;
    this.arrays = arrays.map((array, index) => ({...array, index}));
    this.counters = [];
    this.root = this.prepared({body, trips: 1, counter: -1}, []);
    this.findCopies();
    const isShown = ({array, offset}) =>
        offset && !(array.isLocal && (array.accumulates || array.size === 1));
    this.shown = this.root.accesses.filter(
        (access) => isShown(access) && ![...access.loops, access].some((one) => this.packs(one)));
    for (const access of this.shown) this.plan(access);
    // The loops around the access that runs most often are those that one can step by.
    this.work = Math.max(0, ...this.shown.map((access) => tripsOf(access.loops)));
    this.chain = this.shown.find((access) => tripsOf(access.loops) === this.work)?.loops.slice(1) ?? [];
    this.isTooLarge = this.shown.reduce((sum, access) => sum + access.points, 0) > MOST_POINTS;
  }

  // Each statement learns the loops around it, from the root on, and the accesses in it.
  prepared(json, loops) {
    const statement = {...json, loops};
    if (json.body) {
      statement.body = json.body.map((inner) => this.prepared(inner, [...loops, statement]));
      statement.accesses = statement.body.flatMap((inner) => inner.accesses);
      return statement;
    }
    const used = new Set();
    return Object.assign(statement, {
      array: this.arrays[json.array], used, offset: json.at && compiled(json.at, used),
      from: json.from && this.prepared(json.from, loops), accesses: [statement],
    });
  }

  packs(statement) {
    const writes = statement.accesses.filter((access) => access.writes);
    return writes.length > 0 && writes.every(({array}) => array.isCopy);
  }

  // For each loop around an access, the statements in it that have packed one of `arrays` by then.
  packingsBefore(access, arrays) {
    const packsOne = (statement) =>
        this.packs(statement) && statement.accesses.some(({writes, array}) => writes && arrays.has(array));
    return access.loops.map(
        ({body}, level) => body.slice(0, body.indexOf(access.loops[level + 1] ?? access)).filter(packsOne));
  }

  findCopies() {
    for (const array of this.arrays) {
      array.writes = this.root.accesses.filter((access) => access.writes && access.array === array);
      array.isCopy = array.isLocal && array.writes.length > 0 &&
          array.writes.every(({offset, from}) => offset && from?.offset && !from.array.accumulates);
    }
    const isUnpacked = (read) => !read.writes && read.array.isCopy &&
        !this.packingsBefore(read, new Set([read.array])).flat().length;
    for (let read; (read = this.root.accesses.find(isUnpacked));) read.array.isCopy = false;
  }

  // Which arrays an access leads to, and which loops it has to run.
  plan(access) {
    const reached = new Set([access.array]);
    for (const array of reached) if (array.isCopy) array.writes.forEach(({from}) => reached.add(from.array));
    for (const array of [...reached].filter(({isCopy}) => !isCopy)) {
      array.isShown = true;
      if (array !== access.array) array.copy = access.array;
    }
    access.packings = this.packingsBefore(access, reached);
    const deepest = access.packings.findLastIndex((found) => found.length);
    access.runs = access.loops.map((loop, level) => level <= deepest || access.used.has(loop.counter));
    const copies = access.packings.flat().flatMap((packing) => packing.accesses).filter(({writes}) => writes);
    access.points = access.width * tripsOf(access.loops.filter((_, level) => access.runs[level])) +
                    copies.reduce((sum, copy) => sum + tripsOf(copy.loops), 0);
  }

  shownIn(statements) {
    return statements.flatMap(({accesses}) => accesses).filter((access) => this.shown.includes(access));
  }
  writesIn(statements) { return this.shownIn(statements).filter(({writes}) => writes); }

  // The deepest loop of the chain whose trips write the output and are not lanes of a vector.
  get usualDepth() {
    return Math.max(
        1, 1 + this.chain.findLastIndex((loop) => this.writesIn([loop]).length && loop.axis !== 'upcast'));
  }

  // Opens the first loops of the chain, and their namesakes in the tails. Gives the number of steps.
  open(depth) {
    const names = new Set(this.chain.slice(0, depth).map((loop) => loop.name));
    const count = (loop) => {
      let [steps, isPending, isAStep] = [0, false, false];
      for (const inner of loop.body) {
        const isSeen = this.shownIn([inner]).length > 0;
        inner.isOpen = isSeen && names.has(inner.name);
        // A read that was hoisted out of an open loop goes with that loop's steps.
        if (inner.isOpen && isAStep) ++steps;
        inner.first = steps;
        if (inner.isOpen) steps += inner.trips * count(inner);
        isAStep = !inner.isOpen && (isAStep || (isSeen && Boolean(inner.body || inner.writes)));
        isPending = !inner.isOpen && (isPending || isSeen);
      }
      return loop.stepsInATrip = steps + Number(isPending);
    };
    this.root.isOpen = true;
    this.root.first = 0;
    return count(this.root);
  }

  // Sets the counters for a step. Gives the open loops that it is in, and its statements.
  seek(step) {
    const loops = [this.root];
    const hoisted = [];
    for (;;) {
      const {body} = loops.at(-1);
      const inner = body.find(
          (one) => one.isOpen && step >= one.first && step < one.first + one.trips * one.stepsInATrip);
      if (!inner)
        return {loops, statements: [...hoisted, ...body.filter((one) => !one.isOpen && one.first === step)]};
      hoisted.push(...body.filter((one) => !one.body && !one.writes && one.first === inner.first));
      this.counters[inner.counter] = Math.floor((step - inner.first) / inner.stepsInATrip);
      step = (step - inner.first) % inner.stepsInATrip;
      loops.push(inner);
    }
  }

  // Calls touch(array, element, step) for all that an access touches. Its first `held` loops stay
  // at the trips that `seek` left them in. The step is the first in which it does.
  visit(access, held, touch) {
    const {loops, runs, packings} = access;
    const inLoop = (level, step, isCounted) => {
      for (const packing of packings[level]) this.pack(packing);
      const inner = loops[level + 1] ?? access;
      if (isCounted) step += inner.first;
      if (inner === access) return this.touchElements(access, step, touch);
      const stride = isCounted && inner.isOpen ? inner.stepsInATrip : 0;
      if (level + 1 < held) return inLoop(level + 1, step, stride > 0);
      for (let trip = 0; trip < (runs[level + 1] ? inner.trips : 1); ++trip) {
        this.counters[inner.counter] = trip;
        inLoop(level + 1, step + trip * stride, stride > 0);
      }
    };
    inLoop(0, 0, true);
  }

  touchElements({array, offset, width}, step, touch) {
    for (let at = offset(this.counters), end = at + width; at < end; ++at) {
      if (!array.isCopy) touch(array, at, step);
      else if (array.fromArray[at] >= 0) touch(this.arrays[array.fromArray[at]], array.fromElement[at], step);
    }
  }

  // Runs a packing statement, unless its copies still hold what it would put there.
  pack(packing) {
    const around = packing.loops.map(({counter}) => `${counter}=${this.counters[counter]}`).join();
    let isFresh = true;
    for (const {array} of packing.accesses.filter(({writes}) => writes)) {
      array.fromArray ??= new Int16Array(array.size).fill(-1);
      array.fromElement ??= new Int32Array(array.size);
      if (array.packedIn !== around) Object.assign(array, {packedIn: around, packedBy: new Set()});
      isFresh &&= array.packedBy.has(packing);
      array.packedBy.add(packing);
    }
    if (!isFresh) this.runCopies(packing);
  }

  runCopies(statement) {
    if (statement.writes) return this.copyElements(statement);
    for (let trip = 0; statement.body && trip < statement.trips; ++trip) {
      this.counters[statement.counter] = trip;
      for (const inner of statement.body) this.runCopies(inner);
    }
  }

  copyElements({array, offset, width, from}) {
    const [to, at] = [offset(this.counters), from.offset(this.counters)];
    for (let i = 0; i < width; ++i) {
      array.fromArray[to + i] = from.array.isCopy ? from.array.fromArray[at + i] : from.array.index;
      array.fromElement[to + i] = from.array.isCopy ? from.array.fromElement[at + i] : at + i;
    }
  }
}
