// Simplify, one rewrite at a time: the rule, what it matched, and the program as it changes.

// Both programs as one list of [class, statement]. A statement that only moved is not a change.
function merged(before, after) {
  const nameOf = (line) => line.split(' ')[0];
  const [was, is, names] = [new Set(before), new Set(after), new Set(after.map(nameOf))];
  // What went stands above the next statement whose name is still there.
  const goneAbove = new Map();
  let gone = [];
  for (const line of before) {
    if (!is.has(line)) gone.push(['removed', line]);
    if (!names.has(nameOf(line))) continue;
    goneAbove.set(nameOf(line), gone);
    gone = [];
  }
  return after.flatMap((line) => [...goneAbove.get(nameOf(line)) ?? [], [was.has(line) ? '' : 'added', line]]).concat(gone);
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
      this.program.replaceChildren(element('p', 'aside', 'Only a small program is shown whole after each rewrite.'));
      return;
    }
    this.program.replaceChildren(...merged(programs[index], programs[index + 1]).map(([change, line]) =>
      element('div', `row ${change}`, element('span', 'gutter', {added: '+', removed: '−'}[change] ?? ''),
              highlighted(elided(line), UIR_WORDS))));
    this.program.querySelector('.added, .removed')?.scrollIntoView({block: 'center'});
  }

  close() { this.stepper.run(false); }
}
