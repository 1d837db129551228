// The buttons and the slider of a view that goes one step at a time.

const SECONDS_TO_RUN = 25;  // for all the steps, unless they are very few or very many

class Stepper {
  constructor(onStep) {
    this.onStep = onStep;
    this.slider = Object.assign(element('input'), {type: 'range', min: 0, ariaLabel: 'Step'});
    this.slider.oninput = () => this.go(Number(this.slider.value));
    this.runner = button('toggle run', 'Run', () => this.run(!this.timer), 'Run or stop (r)');
    this.place = element('span', 'place');
    this.root = element(
        'div', 'stepper', button('toggle', '‹', () => this.move(-1), 'Back (,)'),
        button('toggle', '›', () => this.move(1), 'Forward (.)'), this.runner, this.slider, this.place);
  }

  start(count, step) {
    this.run(false);
    this.count = count;
    this.slider.max = count - 1;
    this.go(step);
  }

  go(step) {
    this.step = clamped(Math.floor(step) || 0, 0, this.count - 1);
    this.slider.value = this.step;
    this.place.textContent = `${(this.step + 1).toLocaleString('en')} of ${this.count.toLocaleString('en')}`;
    this.onStep(this.step);
  }

  move(by) {
    this.run(false);
    this.go(this.step + by);
  }

  run(isOn) {
    clearInterval(this.timer);
    this.timer = null;
    this.runner.textContent = isOn ? 'Stop' : 'Run';
    if (!isOn) return;
    if (this.step === this.count - 1) this.go(0);
    this.timer = setInterval(() => this.step < this.count - 1 ? this.go(this.step + 1) : this.run(false),
                             clamped(1000 * SECONDS_TO_RUN / this.count, 30, 1500));
  }
}
