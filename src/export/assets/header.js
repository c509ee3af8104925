// The top of the page: the command, the counts, the warnings, and the leads to what took the time.
/* global MARKS, byId, countShown, element, findingTime, link, pathText, tag */
/* global formatCount, formatDuration, formatShare, formatTime */
/* exported formatElapsed, showHeader, showLeads */
'use strict';

const LEAD_TITLES = {label: 'Largest cause', phase: 'Largest phase', site: 'Costliest line'};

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

/** The count is that of the whole run, and picks out those of its execs that are on the page. */
function markCount(run, name, page) {
  const mark = MARKS.get(name);
  const [shown, count] = [countShown(run, mark), mark.count(run)];
  const text = (shown < count ? `${formatCount(shown)} of ` : '') + formatCount(count);
  if (!shown) {
    return text;
  }
  const key = run.side ? `${name}:${run.side}` : name;
  const button = link(text, () => page.toggle(key));
  button.id = key.replace(':', '-');
  // Probes and tests fail all the time in a run that succeeds.
  button.classList.toggle(mark.className, mark.className !== 'bad' || run.roots.some(root => root.isFailed));
  button.setAttribute('aria-label', `${mark.title}${run.side ? ` in the ${run.side} run` : ''}: ${text}`);
  return button;
}

function markFigures(page) {
  return [...MARKS].map(([name, {title, count, hint}]) => {
    const counts = page.runs.flatMap(run => [' → ', markCount(run, name, page)]).slice(1);
    return (name === 'failed' || page.runs.some(count)) && figure(title, element('span', '', ...counts), hint);
  });
}

function showHeader(data, page) {
  const run = page.runs[page.runs.length - 1];
  const [root] = run.roots;
  document.title = root ? `${root.label} – exectime` : 'exectime';
  byId('title').textContent = root ? (root.command || root.label).slice(0, 500) : 'No execs to show';
  byId('brand').textContent = [`exectime ${data.version}`, !data.redacted && 'secrets are not masked',
    !run.side && run.about.machine].filter(Boolean).join(' · ');
  byId('why').append(run.data.why);
  byId('why').hidden = !run.data.why;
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

function leadToRow(run, {grouping, name, ns, isTracer, isInDoubt, isLowerBound}, page) {
  const amounts = [element('b', '', `${formatTime(ns, isLowerBound)}, ${formatShare(ns, elapsedOf(run))}`),
    isTracer && tag('mostly tracer', 'caution'), isInDoubt && tag('in doubt', 'caution')];
  addLead(LEAD_TITLES[grouping], amounts.filter(Boolean),
    grouping === 'site' ? pathText(run.shorten(name)) : element('span', 'text', name),
    () => page.chooseRow(grouping === 'label' ? 'step' : grouping, name));
}

function showLeads(run, page) {
  const {leads} = run.data;
  for (const lead of leads.filter(({name}, i) => i === 0 || name !== leads[0].name)) {
    leadToRow(run, lead, page);
  }
  const [finding] = run.data.findings;
  if (finding) {
    const gain = finding.gain === null ? [] : [element('b', '', `gains ≤${formatDuration(finding.gain)}`)];
    const sentence = `${findingTime(run, finding)} ${finding.text}`;
    addLead('Top finding', gain, element('span', 'text', sentence), () => {
      page.choose('finding:1');
      byId('findings').scrollIntoView({block: 'nearest'});
      byId('findings-list').querySelector('.finding').scrollIntoView({block: 'nearest'});
    });
  }
}
