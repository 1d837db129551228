// Below the panes: what is known of the current line, and what the passes said.

const MOST_REMARKS = 300;

function drawRemark({stage, title, text}, tag) {
  return element(
      tag, 'remark', element('span', 'badge', stage), element('b', '', elided(title)), ' ', elided(text));
}

function factsOf(row, pane, other) {
  const count = other.listing.rowsFrom(row.origin).length;
  const loops = pane.listing.loopsAround(row).map((range) => range.name).join(' › ');
  return [
    ['type', row.type],
    ['interval', row.interval || (row.kind === 'value' && row.type === 'i32' && 'any')],
    ['loop', row.kind && (elided(loops) || 'none')],
    data.nodes ? [`node ${row.origin}`, data.nodes[row.origin - 1]]
               : ['source line', pane.listing !== source && row.origin],
    [`in ${other.stage.label}`, row.origin && other.stage !== pane.stage &&
        (count ? counted(count, 'line') : 'no line of its own')],
  ].filter(([, value]) => value);
}

function inspect(row, pane, other) {
  const facts = factsOf(row, pane, other).map(([name, value]) =>
    element('div', '', element('dt', '', name), element('dd', '', value)));
  const remarks = row.origin ? remarksOn(row.origin).slice(0, MOST_REMARKS) : [];
  byId('inspector').replaceChildren(
      element('h2', '', 'This line'), highlighted(row.text.trim(), pane.listing.words),
      element('dl', '', ...facts), ...remarks.map((remark) => drawRemark(remark, 'div')));
}

// What the passes did to get as far as stage `last`, the latest pass first.
function listRemarks(last, onChoose) {
  const items = stages.slice(0, last + 1).reverse().flatMap((stage) => {
    const buttons = stage.remarks.slice(0, MOST_REMARKS).map((remark) =>
      Object.assign(drawRemark(remark, 'button'), {onclick: () => onChoose(remark.origin)}));
    const more = stage.remarks.length - buttons.length;
    return more ? [...buttons, element('p', '', `and ${more} more: point at a line for its own`)] : buttons;
  });
  byId('remarks').replaceChildren(
      element('h2', '', 'Rules and decisions so far'),
      ...(items.length ? items : [element('p', '', 'None.')]));
}
