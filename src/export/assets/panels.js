// The parts of the page that are text: the header, the blame table and the details of one exec.
/* global byId, element, formatBytes, formatCount, formatDuration, plural */
/* exported colourChips, showBlame, showDetails, showHeader */
'use strict';

const LONGEST_COMMAND = 50000;
const MOST_ANCESTORS = 40;
const MOST_CHILDREN = 8;

/** Pairs whose value is null are left out. */
function definitions(pairs) {
  return pairs.filter(([, value]) => value !== null)
    .map(([name, value]) => element('div', '', element('dt', '', name), element('dd', '', value)));
}

function link(text, onClick) {
  const button = element('button', 'link', text);
  button.type = 'button';
  button.addEventListener('click', onClick);
  return button;
}

function chip(rank) {
  const made = element('span', 'chip');
  made.dataset.rank = rank;
  return made;
}

function colourChips(chart) {
  for (const made of document.querySelectorAll('.chip')) {
    made.style.background = chart.colour(made.dataset.rank);
  }
}

function showHeader({about, activity, execs, roots}) {
  const [root] = roots;
  document.title = root ? `${root.label} – exectime` : 'exectime';
  byId('title').textContent = root ? (root.command || root.label).slice(0, 500) : 'No execs to show';
  byId('brand').textContent = `exectime ${about.version}${about.redacted ? '' : ' · secrets are not masked'}`;
  const shown = execs.length < about.execCount ? `${formatCount(execs.length)} of ` : '';
  byId('totals').append(...definitions([
    ['Elapsed', formatDuration(about.end - about.start)],
    ['Execs', shown + formatCount(about.execCount)],
    ['Failed execs', about.failedExecCount === null ? null : formatCount(about.failedExecCount)],
    ['Mean active', about.hasPath ? activity.mean(about.start, about.end).toFixed(1) : null],
    ['Peak active', about.hasPath ? formatCount(activity.peak) : null],
  ]));
  byId('warnings').append(...about.warnings.map(warning => element('li', '', warning)));
  byId('warnings').hidden = !about.warnings.length;
  byId('path-switch').hidden = !about.hasPath;
}

/** Calls choose(row, tableRow) when a row that stands for execs is clicked. */
function showBlame(run, choose) {
  const total = run.about.end - run.about.start;
  byId('no-blame').hidden = run.about.hasPath;
  byId('blame-rows').parentElement.hidden = !run.about.hasPath;
  for (const row of run.blame) {
    const percent = total ? 100 * row.onPath / total : 0;
    const share = element('div', 'share', element('div'));
    share.firstChild.style.width = `${percent}%`;
    const [first] = row.kind === 'label' || row.kind === 'program' ? run.execsOfBlameRow(row) : [];
    const name = first ? link(row.name, null) : row.name;
    const cell = (content, className) => element('td', className, content);
    const tableRow = element('tr', first ? 'choosable' : '',
      element('td', row.kind === 'other' ? 'hint' : '', chip(first ? first.colour : -1), name),
      cell(share), cell(element('b', '', formatDuration(row.onPath))), cell(`${Math.round(percent)}%`),
      ...[formatDuration(row.self), formatDuration(row.cpu), formatCount(row.count)]
        .map(text => cell(text, 'hint')));
    tableRow.firstChild.title = row.name;
    if (first) {
      tableRow.addEventListener('click', () => choose(row, tableRow));
    }
    byId('blame-rows').append(tableRow);
  }
}

function describeEnd({fate}) {
  if (fate === '' || fate === 'exec') {
    return fate ? 'next exec' : 'exit';
  }
  return fate === 'no end' ? 'not in the log' : element('span', 'bad', fate);
}

function execItem(exec, go, below = []) {
  return element('li', '', link(exec.label, () => go(exec)),
    element('small', '', formatDuration(exec.duration)), ...below);
}

/** `launch` is null, or a stack's number and what to say of it. */
function describeStack(run, launch, heading) {
  if (!launch) {
    return [];
  }
  const [index, caveat] = launch;
  const {short, full} = run.stacks.get(index);
  const frames = element('div', 'frames');
  const notes = [heading, caveat].filter(Boolean).map(note => element('div', 'hint', note));
  const list = calls => calls.map(call => element('div', '', call));
  const showAll = () => frames.replaceChildren(...notes, ...list(full));
  if (run.about.opensStacks || short.length === full.length) {
    showAll();
  } else {
    frames.append(...notes, ...list(short), link(`all ${plural(full.length, 'frame')}`, () => {
      byId('details-body').focus();
      showAll();
    }));
  }
  return [frames];
}

function describeAncestors(run, exec, go) {
  const list = element('ol');
  let child = exec;
  for (let count = 0; child && count < MOST_ANCESTORS; count++, child = child.parent) {
    const replacement = describeStack(run, child.replacement, `the exec call that became ${child.label}`);
    list.append(...replacement.map(frames => element('li', '', frames)));
    if (child.parent) {
      list.append(execItem(child.parent, go, describeStack(run, child.launch)));
    }
  }
  if (child && child.parent) {
    list.append(element('li', 'hint', 'and others above'));
  }
  return list.children.length ? [element('h3', '', 'Started by, nearest first'), list] : [];
}

function describeChildren({children}, go) {
  if (!children) {
    return [];
  }
  const longest = [...children].sort((a, b) => b.duration - a.duration).slice(0, MOST_CHILDREN);
  const order = longest.length < children.length ? `; the ${longest.length} longest` : '';
  return [element('h3', '', `Started ${plural(children.length, 'exec')}${order}`),
    element('ol', '', ...longest.map(child => execItem(child, go)))];
}

/** A browser would break a line after the dash of an option. */
function keepOptionsWhole(command) {
  return command.split(/( )(-\S{1,40})(?= |$)/)
    .map((part, i) => i % 3 === 2 ? element('span', '', part) : part);
}

function describeCommand({command, path, isCut}) {
  const notes = [
    isCut && 'strace cut these arguments; record with -s 4096 to see more.',
    command.length > LONGEST_COMMAND && `Only the first ${formatCount(LONGEST_COMMAND)} characters are shown.`,
  ];
  return [element('h3', '', path || 'The log does not show the path'),
    element('pre', '', ...keepOptionsWhole(command.slice(0, LONGEST_COMMAND))),
    ...notes.filter(Boolean).map(note => element('p', 'hint', note))];
}

/** `exec` may be null. Calls go(other) when a related exec is clicked. */
function showDetails(run, exec, go) {
  const [title, body] = [byId('details-title'), byId('details-body')];
  if (body.contains(document.activeElement)) {
    body.focus(); // the link that has the focus is about to go
  }
  body.scrollTop = 0;
  if (!exec) {
    title.replaceChildren('Details');
    body.replaceChildren(element('p', 'hint', 'Select an exec on the timeline, or a row of the table.'));
    return;
  }
  const identity = `id ${exec.id}${exec.pid === null ? '' : `, pid ${exec.pid}`}`;
  title.replaceChildren(chip(exec.colour), exec.label, element('small', '', identity));
  body.replaceChildren(
    element('dl', '', ...definitions([
      ['Start', formatDuration(exec.start)],
      ['Duration', formatDuration(exec.duration)],
      ['Self', formatDuration(exec.self)],
      ['On the path', exec.onPath === null ? null : formatDuration(exec.onPath)],
      ['CPU', formatDuration(exec.cpu)],
      ['Peak memory', exec.maxRss === null ? null : formatBytes(exec.maxRss)],
      ['End', describeEnd(exec)],
    ])),
    ...describeCommand(exec), ...describeAncestors(run, exec, go), ...describeChildren(exec, go));
}
