// Sums a stretch of a run by step, or by one of the groupings of `exectime blame`.
// Over the whole run, the times on the path are those of `exectime blame`.
/* global greatest, groupBy, overlap, spansWithin */
/* exported costliestExec, execsOfRow, sumRange */
'use strict';

const addKnown = (a, b) => a === null || b === null ? null : a + b;
const isInside = (span, range) => span.start >= range.start && span.end <= range.end;

/** `kind` is 'group', 'various' (small steps of one program), 'pipeline' or 'other' (no exec on the page). */
function makeRow(kind, name, exec) {
  const zero = kind === 'group' || kind === 'various' ? 0 : null;
  return {key: kind === 'group' ? name : `${kind}:${name}`, kind, name, exec, names: [name], segments: [],
    onPath: 0, wall: zero, self: zero, cpu: zero, count: zero, tracerTime: 0,
    isLowerBound: false, hasPartialCpu: false};
}

/** The part of an exec's self time that lies in the range. */
function selfWithin(exec, range) {
  if (exec.self === null || isInside(exec, range)) {
    return exec.self;
  }
  if (exec.run.isPartial) {
    return null; // some of its children may be missing
  }
  const left = {start: Math.max(exec.start, range.start), end: Math.min(exec.end, range.end)};
  let self = left.end - left.start;
  for (const child of exec.children || []) {
    self -= overlap(child, left);
    left.start = Math.max(left.start, child.end);
  }
  return Math.min(self, exec.self);
}

function addExec(row, exec, range) {
  const wall = overlap(exec, range);
  row.wall += wall;
  row.tracerTime += exec.isTracer ? wall : 0;
  row.self = addKnown(row.self, selfWithin(exec, range));
  // The log does not record when an exec used its CPU time, so an exec that crosses an edge adds none.
  const isWhole = isInside(exec, range);
  row.cpu = addKnown(row.cpu, isWhole || exec.cpu === null ? exec.cpu : 0);
  row.hasPartialCpu = row.hasPartialCpu || !isWhole;
  row.isLowerBound = row.isLowerBound || (exec.isUnfinished && exec.end <= range.end);
}

function joinRows(rows) {
  const {exec} = rows[0];
  const joined = makeRow('various', `${exec.program} (various)`, exec);
  joined.names = rows.map(row => row.name);
  joined.segments = rows.flatMap(row => row.segments);
  for (const row of rows) {
    for (const key of ['onPath', 'wall', 'self', 'cpu', 'count', 'tracerTime']) {
      joined[key] = addKnown(joined[key], row[key]);
    }
    joined.isLowerBound = joined.isLowerBound || row.isLowerBound;
    joined.hasPartialCpu = joined.hasPartialCpu || row.hasPartialCpu;
  }
  return joined;
}

function joinSmallSteps(rows, limit) {
  const isSmall = row => row.kind === 'group' && row.onPath < limit && row.name === row.exec.label;
  const programs = [...groupBy(rows.filter(isSmall), row => row.exec.program).values()];
  return [...rows.filter(row => !isSmall(row)), ...programs.map(same => same[1] ? joinRows(same) : same[0])];
}

/** Steps are labels until the small ones are joined. */
const namesOf = (run, grouping) => run.groupNames(grouping === 'step' ? 'label' : grouping);

/** Gives {rows, total}. The rows' `onPath` add up to `total`. */
function sumRange(run, grouping, range) {
  const {ofExec, ofSegment} = namesOf(run, grouping);
  const rows = {group: new Map(), pipeline: new Map(), other: new Map()};
  const rowOf = (kind, name, exec) => rows[kind].get(name) ||
    rows[kind].set(name, makeRow(kind, name, exec)).get(name);
  const isInRange = exec => overlap(exec, range) > 0 || isInside(exec, range);
  for (const exec of run.execs.filter(isInRange)) {
    const row = rowOf('group', ofExec(exec), exec);
    // A script with `#!/usr/bin/env` and the interpreter that it becomes ran once, not twice.
    const script = run.exec(run.number('envScript', exec));
    row.count += script && isInRange(script) && ofExec(script) === row.name ? 0 : 1;
    addExec(row, exec, range);
  }
  for (const segment of spansWithin(run.path, range)) {
    const [name, {exec, stages}] = [ofSegment(segment), segment];
    const row = rowOf(exec && name === ofExec(exec) ? 'group' : stages ? 'pipeline' : 'other', name, exec);
    row.onPath += overlap(segment, range);
    row.segments.push(segment);
  }
  for (const row of rows.pipeline.values()) {
    const pipelines = [...new Set(row.segments.map(segment => segment.stages))];
    row.count = pipelines.length;
    row.isLowerBound = pipelines.some(stages => stages.some(stage => stage.isUnfinished));
  }
  const all = Object.values(rows).flatMap(map => [...map.values()]);
  const total = overlap(run.about, range);
  if (run.isPartial && run.about.hasPath) {
    const onPath = total - all.reduce((sum, row) => sum + row.onPath, 0);
    all.push({...makeRow('other', '(not selected)', null), onPath: Math.max(Math.round(onPath), 0)});
  }
  const joinsSteps = grouping === 'step' && run.about.hasPath;
  return {rows: joinsSteps ? joinSmallSteps(all, total / run.divisors.ownRow) : all, total};
}

/** All that a row stands for in the whole run, in order of start. */
function execsOfRow(run, grouping, row) {
  const {ofExec, ofSegment} = namesOf(run, grouping);
  const names = new Set(row.names);
  if (row.kind !== 'pipeline') {
    return run.execs.filter(exec => names.has(ofExec(exec)));
  }
  const stages = new Set(run.path.flatMap(segment => names.has(ofSegment(segment)) && segment.stages || []));
  return run.execs.filter(exec => stages.has(exec));
}

/** The one with most of the row's time on the path, or else the longest of `execs` in the range. */
function costliestExec(row, execs, range) {
  const times = new Map();
  for (const segment of row.segments.filter(({exec}) => exec)) {
    times.set(segment.exec, (times.get(segment.exec) || 0) + overlap(segment, range));
  }
  return greatest(times.keys(), exec => times.get(exec)) || greatest(execs, exec => overlap(exec, range));
}
