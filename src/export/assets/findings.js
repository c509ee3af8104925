// The card with the doubts about the critical path, the findings with their remedies, and the longest stretches
// with one process.
/* global byId, describePrediction, element, formatDuration, formatTime, greatest, link, sumRange */
/* exported execLink, findingTime, markFinding, showFindings, timedItem */
'use strict';

const MAX_STRETCHES = 3;

function findingTime(run, {ns, execs, examples}) {
  const ids = [...execs, ...examples.map(example => example.exec)];
  return formatTime(ns, ids.some(id => run.exec(id) && run.exec(id).isUnfinished));
}

/** A link, unless the exec is not on the page. */
const execLink = (exec, text, page) => exec ? link(text, () => page.goTo(exec)) : text;
const timedItem = (time, text) => element('li', '', element('small', '', time), element('span', '', text));

function describeDoubt(run, {text, execs}, page) {
  const candidates = execs.map(id => run.exec(id)).filter(Boolean);
  return element('li', 'remark doubt', element('b', '', 'In doubt: '), text,
    ...candidates.flatMap(exec => [' ', execLink(exec, exec.label, page)]));
}

function describeFinding(run, finding, key, page) {
  const heading = finding.execs.length ? link('', () => page.toggle(key)) : element('p');
  heading.append(element('b', '', findingTime(run, finding)), ' ', finding.text);
  const examples = finding.examples.map(({text, ns, exec: id}) => {
    const exec = run.exec(id);
    return timedItem(formatTime(ns, exec && exec.isUnfinished), execLink(exec, text, page));
  });
  const gain = finding.gain === null ? [] :
    [' ', element('b', '', `Gains at most ${formatDuration(finding.gain)}.`)];
  const item = element('li', 'finding', heading, element('ul', 'timed', ...examples),
    element('p', 'remedy', finding.remedy, ...gain));
  item.dataset.key = key;
  return item;
}

function describeStretches(run, page) {
  const lengthOf = ({start, end}) => end - start;
  const longest = [...run.stretches].sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, MAX_STRETCHES);
  const items = longest.map(stretch => {
    const {name, kind} = greatest(sumRange(run, 'step', stretch).rows, row => row.onPath);
    const leader = kind === 'other' ? '' : `, led by ${name}`;
    return timedItem(formatDuration(lengthOf(stretch)),
      link(`from ${formatDuration(stretch.start)}${leader}`, () => page.view.frame(stretch, 0)));
  });
  return element('li', 'stretches', element('b', '', 'The longest stretches with one process'),
    element('ul', 'timed', ...items));
}

function showFindings(run, page) {
  const {doubts, findings} = run.data;
  const items = [...doubts.map(doubt => describeDoubt(run, doubt, page)),
    ...findings.map((finding, i) => describeFinding(run, finding, `finding:${i + 1}`, page))];
  if (run.data.prediction) {
    items.push(describePrediction(run, page));
  }
  // A run that never has two processes is one long stretch, which says nothing.
  if (run.stretches.length && run.activity.peak > 1) {
    items.push(describeStretches(run, page));
  }
  const excuse = run.about.hasPath ? 'None of the common wastes of time stands out.' :
    'Findings need the critical path, which this log does not give.';
  byId('findings-list').append(...items.length ? items : [element('li', 'hint', excuse)]);
}

function markFinding(key) {
  for (const item of byId('findings-list').children) {
    item.classList.toggle('chosen', item.dataset.key === key);
  }
}
