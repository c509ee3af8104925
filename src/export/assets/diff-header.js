// The top of the page of two runs: the opening lines of `exectime diff`, and the title of each timeline.
/* global byId, element, formatElapsed, link, pathText, plural */
/* exported showCauses, showChartTitle */
'use strict';

function showChartTitle({root, run}) {
  const title = root.querySelector('h3');
  title.hidden = false;
  title.append(element('b', '', run.side === 'old' ? 'Old' : 'New'), pathText(run.about.name),
    element('span', '', `${formatElapsed(run)}, ${plural(run.about.execCount, 'exec')}`));
  root.querySelector('.lanes').setAttribute('aria-label',
    `Execs of the ${run.side} run. The arrow keys move between them, and O goes to the other run.`);
}

function showCauses({headline, causes, note}, page) {
  const lines = causes.map(({change, share, colour, text, step}, index) => element('li', '',
    element('b', colour, change), element('span', 'hint', share),
    step === null ? element('span', '', text) : link(text, () => page.toggle(`cause:${index + 1}`))));
  byId('causes').append(element('h2', '', headline), element('ol', '', ...lines),
    ...note ? [element('p', 'hint', note)] : []);
  byId('causes').hidden = false;
}
