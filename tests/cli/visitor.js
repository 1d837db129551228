// What view.bats can do to a page. The verdict is left in an output element.
const complaints = [];
window.addEventListener('error', (event) => complaints.push(event.message));

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((found) => found.textContent);
const holding = (selector, text) => all(selector).find((found) => found.textContent.includes(text));

function hover(pane, text) {
  holding(`${pane} .row`, text).dispatchEvent(new MouseEvent('mousemove', {bubbles: true}));
}

function click(selector, text) {
  holding(selector, text).click();
}

function press(...keys) {
  for (const key of keys) {
    document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
  }
}

function isInSight(selector) {
  const {top, bottom} = all(selector)[0].getBoundingClientRect();
  return top >= 0 && bottom <= window.innerHeight;
}

// What a walk's picture shows at a place, given as shares of its width and height.
function shadeAt(canvas, x, y) {
  const [red, , , opacity] = canvas.getContext('2d').getImageData(x * canvas.width, y * canvas.height, 1, 1).data;
  return red > 250 ? 'now' : opacity > 128 ? 'reached' : 'to come';
}

function expect(got, want) {
  const holds = want instanceof RegExp ? want.test(got) : String(got) === String(want);
  if (!holds) complaints.push(`expected ${want}, got ${got}`);
}

function visit(steps) {
  try {
    steps();
  } catch (error) {
    complaints.push(error.message);
  }
  const verdict = document.body.appendChild(document.createElement('output'));
  verdict.textContent = complaints.join('; ').replaceAll('\n', ' ') || 'all as expected';
}
