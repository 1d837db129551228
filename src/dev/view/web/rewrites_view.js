// Simplify, one rewrite at a time: the rule, what it matched, and the program as it changes.

const nameOf = (line) => line.split(' ')[0];
// The printer numbers such names as %sum_2 afresh each time.
const isNumbered = (name) => /_\d+$/.test(name);

// Each statement's meaning, as a number from `known`. A numbered name counts as its definition.
function meaningsOf(lines, known) {
  const byName = new Map();
  return lines.map((line) => {
    const text = line.replace(/%\w+/g, (name) => isNumbered(name) ? `#${byName.get(name) ?? ''}` : name);
    if (!known.has(text)) known.set(text, known.size);
    byName.set(nameOf(line), known.get(text));
    return known.get(text);
  });
}

// Both programs as one list of [class, statement]. To move or to be renumbered is not a change.
function merged(before, after) {
  const known = new Map();
  const [was, is] = [before, after].map((lines) => meaningsOf(lines, known));
  // What went stands above the next statement that is still there, in some form.
  const goneAbove = after.map(() => []);
  const gone = [];
  before.forEach((line, i) => {
    let at = after.includes(line) ? after.indexOf(line) : is.indexOf(was[i]);
    if (at < 0) gone.push(['removed', line]);
    if (at < 0 && !isNumbered(nameOf(line))) at = after.findIndex((other) => nameOf(other) === nameOf(line));
    if (at >= 0) goneAbove[at].push(...gone.splice(0));
  });
  const isNew = (line, i) => !before.includes(line) && !was.includes(is[i]);
  return after.flatMap((line, i) => [...goneAbove[i], [isNew(line, i) ? 'added' : '', line]]).concat(gone);
}

class RewritesView extends View {
  constructor(body, stage, {step, onStep}) {
    super(body, stage.contents.text);
    this.stage = stage;
    this.card = element('div', 'rewrite');
    this.program = element('div', 'text changes');
    this.stepper = new Stepper((index) => {
      this.draw(index);
      onStep({origin: stage.rewrites[index].origin});
    });
    body.append(element('div', 'steps', this.stepper.root, this.card, this.program));
    this.start = () => this.stepper.start(stage.rewrites.length, step);
  }

  draw(index) {
    const {title, text, origin} = this.stage.rewrites[index];
    const [before, after] = text.split(' → ').map((side) => highlighted(elided(side), UIR_WORDS));
    this.card.replaceChildren(
        element('h3', '', title, element('span', '', `at ${titleOf(origin)}`)),
        element('code', 'rule', this.stage.rules[title]),
        element('div', 'sides', element('div', 'removed', before), '→', element('div', 'added', after)));
    const {programs} = this.stage.contents;
    if (!programs.length) {
      this.program.replaceChildren(
          element('p', 'aside', 'Only a small program is shown whole after each rewrite.'));
      return;
    }
    this.program.replaceChildren(...merged(programs[index], programs[index + 1]).map(([change, line]) =>
      element('div', `row ${change}`, element('span', 'gutter', {added: '+', removed: '−'}[change] ?? ''),
              highlighted(elided(line), UIR_WORDS))));
    this.program.querySelector('.added, .removed')?.scrollIntoView({block: 'center'});
  }

  close() { this.stepper.run(false); }
}
