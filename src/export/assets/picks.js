// The sets of execs that can be picked out by name, other than the rows of the table.
// A pick is {title, execs, best}: `best` is selected first, and `isOrdered` keeps the order when stepping.
// `missing` counts the execs that are not on the page, and `hasTime` says that the title has a time.
/* global findingTime, greatest */
/* exported MARKS, costliest, pickFinding, pickMarked */
'use strict';

const MARKS = new Map([
  ['failed', {title: 'Failed commands', test: exec => exec.isFailed, className: 'bad',
    hint: 'Execs that ended by a signal or with a status other than 0. Press F to step through them.'}],
  ['unfinished', {title: 'Unfinished', test: exec => exec.isUnfinished, className: 'caution',
    hint: 'The log does not show their end, so their times are lower bounds, marked ≥.'}],
  ['tracer', {title: 'Mostly tracer', test: exec => exec.isTracer, className: 'caution',
    hint: 'They made so many traced calls that their time is mostly strace’s. Their bars are hatched.'}],
]);

/** By time on the path, or if none has any, by duration. */
function costliest(execs) {
  const onPath = execs.filter(exec => exec.onPath > 0);
  return onPath.length ? greatest(onPath, exec => exec.onPath) : greatest(execs, exec => exec.duration);
}

function pickMarked(allExecs, name) {
  const {title, test} = MARKS.get(name);
  const execs = allExecs.filter(test);
  if (name !== 'failed') {
    return {title, execs, best: costliest(execs)};
  }
  // A failure spreads to the parents, which end later.
  execs.sort((a, b) => a.end - b.end || b.id - a.id);
  return {title, execs, best: execs[0], isOrdered: true};
}

/** The execs that its sentence counts. Null if it counts none, as when the machine was overloaded. */
function pickFinding(run, number) {
  const finding = run.data.findings[number - 1];
  if (!finding || !finding.execs.length) {
    return null;
  }
  const execs = finding.execs.map(id => run.exec(id)).filter(Boolean);
  return {title: `${findingTime(run, finding)} ${finding.text}`, execs, missing: finding.execs.length - execs.length,
    best: costliest(execs), hasTime: true};
}
