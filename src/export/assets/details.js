// The card that describes the selected exec.
/* global byId, chip, definitions, describeInputs, element, link, plural */
/* global formatChange, formatCount, formatDuration, formatField, formatTime */
/* exported showDetails */
'use strict';

const LONGEST_COMMAND = 50000;
const MAX_ANCESTORS = 40;
const MAX_CHILDREN = 8;

const section = (title, ...content) => [element('h3', '', title), ...content];
const remark = text => element('p', 'remark', text);

/** The shared table of fields has them in capitals, as the heads of columns. */
function titleOf({key, title}) {
  return key === 'max_rss_bytes' ? 'Peak memory' : title.replace(/\B\w{3,}/g, rest => rest.toLowerCase());
}

function describeEnd({fate, isFailed, isUnfinished}) {
  if (isFailed) {
    return element('span', 'bad', fate);
  }
  return isUnfinished ? 'not in the log' : fate ? 'next exec' : 'exit';
}

function describeNumbers(exec, fields) {
  const time = ns => formatTime(ns, exec.isUnfinished);
  const usage = fields.map(field => {
    const value = exec.run.number(field.key, exec);
    const text = value === null ? '?' : (exec.isUnfinished ? '≥' : '') + formatField(field.unit, value);
    return [titleOf(field), exec.run.hasColumn(field.key) ? text : null];
  });
  return element('dl', 'numbers', ...definitions([
    ['Start', formatDuration(exec.start)], ['Duration', time(exec.duration)], ['Self', time(exec.self)],
    ['On the path', exec.onPath === null ? null : time(exec.onPath)], ...usage, ['End', describeEnd(exec)]]));
}

function describeUnstarted(attempts) {
  const [first] = attempts || [];
  return first && `It could not start ${plural(attempts.length, 'command')}: ` +
    `${attempts.length > 1 ? 'the first' : 'the'} fork gave up at ${formatDuration(first.ns)}, ` +
    `with exit ${first.status}.`;
}

function describeCaveats(exec) {
  const shared = exec.run.path.filter(({stages}) => stages && stages.includes(exec));
  const time = formatTime(shared.reduce((sum, {start, end}) => sum + end - start, 0), exec.isUnfinished);
  return [
    exec.isUnfinished && 'The log does not show its end, so these times are lower bounds.',
    exec.isTracer && 'Most of this time is strace’s, spent on its many system calls. Use exectime record.',
    exec.isUntraced && 'It ran untraced, so what it started is not in the log and counts as its own time.',
    describeUnstarted(exec.run.unstarted.get(exec)),
    shared.length > 0 && `A stage of ${shared[0].label}, which has ${time} on the path as a whole: ` +
      'the log does not show which stage held up the others.',
  ].filter(Boolean).map(remark);
}

const basename = path => (path || '?').replace(/.*\//, '');

/** "ci.py:12 > Makefile:88 > gen.sh:7 > sed", as in launch_summary.c; null if it says no more than the site. */
function chainOf(exec) {
  const links = [];
  let lined = 0;
  for (let at = exec; at.parent && links.length < MAX_ANCESTORS; at = at.parent) {
    const {place} = exec.run.context(at);
    links.push(place || basename(at.parent.path));
    lined = place ? links.length : lined;
  }
  const start = links.length === MAX_ANCESTORS ? ['…'] : [];
  return lined > 1 ? [...start, ...links.slice(0, lined).reverse(), basename(exec.path)].join(' > ') : null;
}

/** The exec itself if a script's line started it, else its nearest such ancestor, else null. */
function nearestWithSite(exec) {
  let at = exec;
  while (at && !exec.run.context(at).site) {
    at = at.parent;
  }
  return at;
}

function describeSetting(exec) {
  const context = exec.run.context(exec);
  const started = nearestWithSite(exec);
  const {site = null, text} = started ? exec.run.context(started) : {};
  const target = exec.run.hasGrouping('target') ? exec.run.groupNames('target').ofExec(exec) : '(no target)';
  const line = site && element('span', '', site, ...text ? [element('code', '', text)] : []);
  return element('dl', 'setting', ...definitions([
    ['Why', exec.run.text('causes', exec) || null],
    [started === exec ? 'Started at' : 'Under', line], ['Chain', chainOf(exec)],
    ['Target', target.startsWith('(') ? null : target], ['Folder', context.cwd || null],
    ['Package', [context.package, context.hook].filter(Boolean).join(', ') || null]]));
}

/** `row` is the exec's row among the changes between two runs. */
function describeChange(row) {
  if (!row) {
    return [];
  }
  const both = (key, format) => row.old[key] === null && row.new[key] === null ? null :
    [row.old, row.new].map(side => format(side[key], side.isLowerBound)).join(' → ');
  const words = list => list.length ? list.join(' ') : null;
  return section(`${row.name}: ${formatChange(row.new.onPath - row.old.onPath)} on the path`,
    element('dl', 'setting', ...definitions([
      ['Renamed from', row.change === 'renamed' ? row.old.label : null],
      ['Only in', {added: 'the new run', removed: 'the old run'}[row.mark] || null],
      ['New arguments', words(row.argumentsAdded)], ['Lost arguments', words(row.argumentsRemoved)],
      ['Execs', both('count', formatCount)], ['Self', both('self', formatTime)],
      ['CPU', both('cpu', formatTime)]])));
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
  return section(path || 'The log does not show the path',
    element('pre', '', ...keepOptionsWhole(command.slice(0, LONGEST_COMMAND))),
    ...notes.filter(Boolean).map(note => element('p', 'hint', note)));
}

function execItem(exec, go, below = []) {
  return element('li', '', link(exec.label, () => go(exec)),
    element('small', '', formatTime(exec.duration, exec.isUnfinished)), ...below);
}

/** A list of frames that opens from `short` to `full`, below some notes. */
function describeFrames(run, {short, full}, notes) {
  const frames = element('div', 'frames');
  const lines = calls => [...notes.filter(Boolean).map(note => element('div', 'hint', note)),
    ...calls.map(call => element('div', '', call))];
  const isOpen = run.about.opensStacks || short.length === full.length;
  frames.append(...lines(isOpen ? full : short));
  if (!isOpen) {
    frames.append(link(`all ${plural(full.length, 'frame')}`, () => {
      byId('details-body').focus();
      frames.replaceChildren(...lines(full));
    }));
  }
  return frames;
}

/** `column` is 'launch' or 'replacement'. */
function describeStack(exec, column, heading) {
  const {run} = exec;
  const stack = run.stacks.get(run.number(column, exec));
  return stack ? [describeFrames(run, stack, [heading, run.text(`${column}Note`, exec)])] : [];
}

function describeAncestors(exec, go) {
  const list = element('ol');
  let child = exec;
  for (let count = 0; child && count < MAX_ANCESTORS; count++, child = child.parent) {
    const replacement = describeStack(child, 'replacement', `the exec call that became ${child.label}`);
    list.append(...replacement.map(frames => element('li', '', frames)));
    const script = exec.run.context(child);
    const scriptFrames = script.full ? [describeFrames(exec.run, script, [])] : [];
    if (child.parent) {
      list.append(execItem(child.parent, go, [...scriptFrames, ...describeStack(child, 'launch')]));
    }
  }
  if (child && child.parent) {
    list.append(element('li', 'hint', 'and others above'));
  }
  return list.children.length ? section('Started by, nearest first', list) : [];
}

function describeChildren({children}, go) {
  if (!children) {
    return [];
  }
  const longest = [...children].sort((a, b) => b.duration - a.duration).slice(0, MAX_CHILDREN);
  const order = longest.length < children.length ? `; the ${longest.length} longest` : '';
  return section(`Started ${plural(children.length, 'exec')}${order}`,
    element('ol', '', ...longest.map(child => execItem(child, go))));
}

/** `exec` may be null. Calls go(other) when a related exec is clicked. */
function showDetails(exec, {fields, change, go}) {
  const [title, body] = [byId('details-title'), byId('details-body')];
  if (body.contains(document.activeElement) || (!exec && document.activeElement === byId('copy'))) {
    body.focus(); // the button that has the focus is about to go
  }
  body.scrollTop = 0;
  byId('copy').hidden = !exec;
  if (!exec) {
    title.replaceChildren('Details');
    body.replaceChildren(element('p', 'hint', 'Select an exec on the timeline, or a row of the table.'));
    return;
  }
  const identity = [`id ${exec.id}`, exec.pid && `pid ${exec.pid}`];
  // The run comes first, where a narrow card cannot cut it off.
  const side = exec.run.side ? [element('span', 'side', `${exec.run.side} run`), ' '] : [];
  title.replaceChildren(...side, chip(exec.colour), exec.label,
    element('small', '', identity.filter(Boolean).join(', ')));
  body.replaceChildren(describeNumbers(exec, fields), ...describeCaveats(exec), describeSetting(exec),
    ...describeChange(change), ...describeCommand(exec), ...describeInputs(exec, go),
    ...describeAncestors(exec, go), ...describeChildren(exec, go));
}
