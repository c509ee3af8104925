// The top of the page: the command, the counts, the warnings, and the leads to what took the time.
/* global MARKS, byId, element, findingTime, greatest, link, pathText, plural, sumRange, tag */
/* global formatCount, formatDuration, formatShare, formatTime */
/* exported formatElapsed, showHeader, showLeads */
'use strict';

const elapsedOf = ({about}) => about.end - about.start;
const isCutOff = run => run.roots.some(root => root.isUnfinished);
const formatElapsed = run => formatTime(elapsedOf(run), isCutOff(run));

function figure(title, value, hint = '') {
  const made = element('div', '', element('dt', '', title), element('dd', '', value));
  made.title = hint;
  return made;
}

function runFigures(run) {
  const {about, activity} = run;
  const shown = run.isPartial ? `${formatCount(run.execs.length)} of ` : '';
  return [
    figure('Elapsed', formatElapsed(run)),
    figure('Execs', shown + formatCount(about.execCount)),
    about.hasPath && figure('Mean active', activity.mean(about.start, about.end).toFixed(1),
      `Processes that were not just waiting for a child. The peak was ${formatCount(activity.peak)}.`),
    about.probeCount > 0 && figure('PATH probes', formatCount(about.probeCount),
      'Calls of execve that failed, as they do in a search of PATH. No program ran.'),
  ];
}

/** The count of each run picks out that run's execs. */
function markFigures(page) {
  return [...MARKS].map(([name, {title, test, className, hint}]) => {
    const counts = page.runs.map(run => run.execs.filter(test).length);
    const buttons = page.runs.map((run, i) => {
      const key = run.side ? `${name}:${run.side}` : name;
      const button = link(formatCount(counts[i]), () => page.toggle(key));
      button.id = key.replace(':', '-');
      // Probes and tests fail all the time in a run that succeeds.
      button.classList.toggle(className, name !== 'failed' || run.roots.some(root => root.isFailed));
      button.setAttribute('aria-label', `${title}${run.side ? ` in the ${run.side} run` : ''}: ${counts[i]}`);
      return counts[i] ? button : '0';
    });
    const value = element('span', '', ...buttons.flatMap(button => [' → ', button]).slice(1));
    return (name === 'failed' || counts.some(Boolean)) && figure(title, value, hint);
  });
}

function showHeader(data, page) {
  const run = page.runs[page.runs.length - 1];
  const [root] = run.roots;
  document.title = root ? `${root.label} – exectime` : 'exectime';
  byId('title').textContent = root ? (root.command || root.label).slice(0, 500) : 'No execs to show';
  byId('brand').textContent = [`exectime ${data.version}`, !data.redacted && 'secrets are not masked',
    !run.side && run.about.machine].filter(Boolean).join(' · ');
  byId('totals').append(...[...run.side ? [] : runFigures(run), ...markFigures(page)]
    .filter(Boolean));
  byId('warnings').append(...data.warnings.map(warning => element('li', '', warning)));
  byId('warnings').hidden = !data.warnings.length;
  byId('path-switch').hidden = !page.runs.every(({about}) => about.hasPath);
}

/** `name` is an element. */
function addLead(title, amounts, name, onClick) {
  const button = element('button', 'lead', element('span', 'hint', title, ' ', ...amounts), name);
  button.title = name.textContent;
  button.addEventListener('click', onClick);
  byId('leads').append(button);
  byId('leads').hidden = false;
}

/** The single step, phase or the like with most time on the path, with its `grouping` and `rivals`; or null. */
function largestRow(run, grouping) {
  const rows = sumRange(run, grouping, {start: 0, end: run.end}).rows
    .filter(row => (row.kind === 'group' || row.kind === 'pipeline') && row.onPath > 0);
  const row = greatest(rows, ({onPath}) => onPath);
  return row && {...row, grouping, rivals: rows.length - 1};
}

function leadToRow(run, row, title, page) {
  const doubted = new Set(run.data.doubts.flatMap(doubt => doubt.execs));
  const amounts = [
    element('b', '', `${formatTime(row.onPath, row.isLowerBound)}, ${formatShare(row.onPath, elapsedOf(run))}`),
    row.tracerTime > row.wall / 2 && tag('mostly tracer', 'caution'),
    row.segments.some(({exec}) => exec && doubted.has(exec.id)) && tag('in doubt', 'caution')];
  const count = row.grouping === 'program' ? ` in ${plural(row.count, 'exec')}` : '';
  addLead(title, amounts.filter(Boolean),
    row.grouping === 'site' ? pathText(run.shorten(row.name)) : element('span', 'text', row.name + count),
    () => page.chooseRow(row.grouping, row.key));
}

/** Gives the row of the largest cause, with its `grouping`, or null. */
function showLeads(run, page) {
  const [step, program] = [largestRow(run, 'step'), largestRow(run, 'program')];
  // Where no one file stands out, the cause is the compiler that ran on them all.
  const isSpread = !step || (step.onPath < elapsedOf(run) / 5 && program.onPath > 2 * step.onPath);
  const cause = isSpread ? program : step;
  if (cause) {
    leadToRow(run, cause, 'Largest cause', page);
  }
  for (const [grouping, title] of [['phase', 'Largest phase'], ['site', 'Costliest line']]) {
    const row = run.hasGrouping(grouping) && largestRow(run, grouping);
    // Parentheses mark what is no phase or line, such as "(no script line)".
    if (row && row.rivals && !row.name.startsWith('(') && !(cause && row.name === cause.name)) {
      leadToRow(run, row, title, page);
    }
  }
  const [finding] = run.data.findings;
  if (finding) {
    const gain = finding.gain === null ? [] : [element('b', '', `gains ≤${formatDuration(finding.gain)}`)];
    const sentence = `${findingTime(run, finding)} ${finding.text}`;
    addLead('Top finding', gain, element('span', 'text', sentence), () => {
      page.choose('finding:1');
      byId('findings').scrollIntoView({block: 'nearest'});
    });
  }
  return cause;
}
