// The sets of execs that can be picked out by name, other than the rows of the table.
// A pick is {title, execs, best}: `best` is selected first, and `isOrdered` keeps the order when stepping.
// `missing` counts the execs that are not on the page, and `hasTime` says that the title has a time.
/* global findingTime, greatest */
/* exported MARKS, costliest, countShown, pickFinding, pickMarked */
'use strict';

/** count(run) gives the number in the whole run, and shown(exec) how many of them an exec stands for. */
const flagged = flag => ({count: run => run.data.flags[flag].count, shown: exec => Number(exec[flag])});

const MARKS = new Map([
  ['failed', {title: 'Failed commands', ...flagged('isFailed'), className: 'bad',
    hint: 'Execs that ended by a signal or with a status other than 0. Press F to step through them.'}],
  ['unstarted', {title: 'Failed to start', count: run => run.data.unstarted.length,
    shown: exec => (exec.run.unstarted.get(exec) || []).length, className: 'bad',
    pickTitle: 'Could not start a command',
    hint: 'Commands that were missing or could not be run. A click picks the execs that tried.'}],
  ['unfinished', {title: 'Unfinished', ...flagged('isUnfinished'), className: 'caution',
    hint: 'The log does not show their end, so their times are lower bounds, marked ≥.'}],
  ['untraced', {title: 'Untraced', ...flagged('isUntraced'), className: 'caution',
    hint: 'The recorder let go of them, so what they started counts as their own time.'}],
  ['tracer', {title: 'Mostly tracer', ...flagged('isTracer'), className: 'caution',
    hint: 'They made so many traced calls that their time is mostly strace’s. Their bars are hatched.'}],
]);

const countShown = (run, {shown}) => run.execs.reduce((sum, exec) => sum + shown(exec), 0);

/** By time on the path, or if none has any, by duration. */
function costliest(execs) {
  const onPath = execs.filter(exec => exec.onPath > 0);
  return onPath.length ? greatest(onPath, exec => exec.onPath) : greatest(execs, exec => exec.duration);
}

function pickMarked(run, name) {
  const mark = MARKS.get(name);
  const execs = run.execs.filter(mark.shown);
  const pick = {title: mark.pickTitle || mark.title, execs, missing: mark.count(run) - countShown(run, mark)};
  if (name !== 'failed') {
    return {...pick, best: costliest(execs)};
  }
  // A failure spreads to the parents, which end later.
  execs.sort((a, b) => a.end - b.end || b.id - a.id);
  return {...pick, best: execs[0], isOrdered: true};
}

/** The execs that its sentence counts. Null if it counts none, as when the machine was overloaded. */
function pickFinding(run, number) {
  const finding = run.data.findings[number - 1];
  if (!finding || !finding.execs.length) {
    return null;
  }
  const execs = finding.execs.map(id => run.exec(id)).filter(Boolean);
  return {title: `${findingTime(run, finding)} ${finding.text}`, execs, best: costliest(execs),
    missing: finding.execs.length - execs.length, hasTime: true};
}
