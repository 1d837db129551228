// The page's data. Every row of every stage knows the line of the user's file that it came from, so
// two rows belong together when they have the same origin. A stage is parsed when it is first shown.

const [summaryElement, ...stageElements] = document.querySelectorAll('script[type="application/json"]');
const data = JSON.parse(summaryElement.textContent);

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

class Listing {
  constructor(rows, words, messages = []) {
    this.rows = rows.map(
        ([text, number, origin, loop, absorbed, folded, name, kind, type, interval, operands = []]) =>
            ({text, number, origin, loop, absorbed, folded, name, kind, type, interval, operands}));
    this.words = words;
    this.messagesOn = groupBy(messages, (message) => [message.row]);
    this.rowsFrom =
        groupBy(this.rows.keys(), (id) => [this.rows[id].origin, ...this.rows[id].absorbed].filter(Boolean));
  }

  // Their heads, outermost first.
  loopsAround(row) {
    const loops = [];
    for (let at = row.loop; at >= 0; at = this.rows[at].loop) loops.unshift(this.rows[at]);
    return loops;
  }
}

class Stage {
  constructor(summary, index) {
    Object.assign(this, summary, {index});
    this.label = this.isCode && ['c', 'cuda'].includes(this.name) ? this.name.toUpperCase() : this.name;
    this.errors = this.messages.filter((message) => message.kind === 'error');
    this.rewrites = this.remarks.filter((remark) => Object.hasOwn(this.rules, remark.title));
    for (const remark of this.remarks) remark.stage = this.name;
  }

  get contents() {
    if (this.parsed) return this.parsed;
    const {rows, outline, ...rest} = JSON.parse(stageElements[this.index].textContent);
    return this.parsed = {
      ...rest,
      text: new Listing(rows, this.isCode ? C_WORDS : UIR_WORDS, this.messages),
      outline: new Listing(outline, OUTLINE_WORDS),
    };
  }

  // The stage that has this one's outline and walks: a pass that changed no statement has none.
  get loops() {
    return stages.findLast((stage) => stage.index <= this.index && stage.change === 'some');
  }
}

const stages = data.stages.map((summary, index) => new Stage(summary, index));
const sourceStage = stages.find(({isCode}) => !isCode) ?? stages[0];
const source = sourceStage.contents.text;
const usersOf = groupBy(source.rows, (row) => row.operands.map((i) => source.rows[i].origin));
const remarksOn = groupBy(stages.flatMap((stage) => stage.remarks), (remark) => [remark.origin]);

// A line such as a reshape leaves no statement behind. These are its nearest users that did.
function heirsOf(origin, listing) {
  const seen = new Set([origin]);
  const heirs = [];
  for (const line of seen) {
    if (listing.rowsFrom(line).length) heirs.push(listing.rowsFrom(line));
    else usersOf(line).forEach((user) => user.origin && seen.add(user.origin));
  }
  return heirs.flat().sort((a, b) => a - b);
}

// For a list of lines or nodes.
function titleOf(origin) {
  if (data.nodes?.[origin - 1]) return data.nodes[origin - 1];
  const last = source.rows[source.rowsFrom(origin).at(-1)];
  return last ? `${last.name}, line ${origin}` : 'loops';
}
