// One side of the page: a row of stages, and one of them in one of its views.

const MODES = {
  outline: {key: 'o', isIn: (stage) => stage.loops.hasLoops},
  text: {key: 'x', isIn: () => true},
  graph: {key: 'g', isIn: (stage) => stage.contents.text.rows.some((row) => row.kind)},
  rewrites: {key: 's', isIn: (stage) => stage.rewrites.length > 0},
  walk: {key: 'w', isIn: (stage) => stage.loops.hasLoops && walksOf(stage).length > 0},
};
const CHANGES = {none: 'changed nothing', order: 'changed only the order'};

// The user's own text opens as it was written, and a later stage with loops as its outline.
const usualMode = (stage) => stage !== sourceStage && MODES.outline.isIn(stage) ? 'outline' : 'text';

class Pane {
  constructor(root, onChoose, onStep) {
    this.root = root;
    this.onStep = onStep;
    this.tabs = stages.map(
        (stage) => button(
            stage.errors.length ? 'error' : `change-${stage.change}`, stage.label,
            () => onChoose(stage, this.wanted),
            stage.errors.length ? counted(stage.errors.length, 'error') : CHANGES[stage.change]));
    const chooseMode = (mode) => onChoose(this.stage, mode === usualMode(this.stage) ? undefined : mode);
    this.modes = Object.fromEntries(Object.entries(MODES).map(
        ([mode, {key}]) => [mode, button('', mode, () => chooseMode(mode), `Key ${key}`)]));
    this.fit = button(
        'toggle', 'Fit', () => this.fit.setAttribute('aria-pressed', this.body.classList.toggle('fit')));
    this.job = element('p');
    this.switcher = element('div', 'modes', ...Object.values(this.modes));
    this.body = element('div', 'body');
    this.body.tabIndex = 0;
    root.append(
        element('nav', '', ...this.tabs), element('div', 'job', this.job, this.fit, this.switcher),
        this.body);
  }

  get listing() { return this.view.listing; }

  // The mode that is wanted holds for the next stages too, where they have it.
  show(stage, wanted, place) {
    const modes = Object.keys(MODES).filter((mode) => MODES[mode].isIn(stage));
    Object.assign(this, {stage, wanted, mode: modes.includes(wanted) ? wanted : usualMode(stage)});
    this.tabs.forEach((tab, i) => tab.setAttribute('aria-pressed', i === stage.index));
    this.tabs[stage.index].scrollIntoView({block: 'nearest'});
    for (const [mode, one] of Object.entries(this.modes)) {
      one.hidden = !modes.includes(mode);
      one.setAttribute('aria-pressed', mode === this.mode);
    }
    this.switcher.hidden = modes.length < 2;
    this.job.replaceChildren(
        ...stage.change === 'some' ? [] : [element('b', 'change', CHANGES[stage.change])], stage.job);
    this.view?.close();
    this.body.replaceChildren();
    this.body.scrollTo(0, 0);
    this.view = this.viewOf(stage, {...place, onStep: this.onStep});
    this.fit.hidden = !(this.view instanceof GraphView);
  }

  viewOf(stage, place) {
    const {text, svg} = stage.contents;
    switch (this.mode) {
      case 'outline': return new TextView(this.body, stage.loops.contents.outline, {showsDepth: true});
      case 'graph': return svg ? new GraphView(this.body, text, svg) : new NeighboursView(this.body, text);
      case 'rewrites': return new RewritesView(this.body, stage, place);
      case 'walk': return new WalkView(this.body, stage, place);
      default: return new TextView(this.body, text, {showsDepth: stage !== sourceStage});
    }
  }
}
