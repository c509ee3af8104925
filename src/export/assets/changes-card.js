// "What changed": the rows of `exectime diff`, and the colours that pick their execs out on both timelines.
/* global byId, chip, costliest, element, formatChange, formatCount, formatTime, groupBy, link, shareBar, tag */
/* exported ChangesCard */
'use strict';

const CHANGE_GROUPINGS = new Map([['step', 'Summary'], ['label', 'Every step']]);

function difference(row, key) {
  return row.old[key] === null || row.new[key] === null ? null : row.new[key] - row.old[key];
}

const size = value => value === null ? null : Math.abs(value);

/** By the names of blame's rows, so a stage is listed under its pipeline too. */
function execsByStep(run) {
  const byName = groupBy(run.execs, run.groupNames('label').ofExec);
  for (const [name, segments] of groupBy(run.path.filter(({stages}) => stages), ({label}) => label)) {
    byName.set(name, byName.get(name) || [...new Set(segments.flatMap(({stages}) => stages))]);
  }
  return byName;
}

/** `execsOf(side)` gives its execs in the 'old' or the 'new' run. */
function makeChangeRow(change, key, execsOf) {
  const row = {...change, key, name: change.new.label, isLast: change.foldedInto === null};
  for (const side of ['old', 'new']) {
    const execs = change[side].count ? execsOf(side) : [];
    row[side] = {...change[side], execs, isLowerBound: execs.some(exec => exec.isUnfinished)};
  }
  row.execs = [...row.old.execs, ...row.new.execs];
  return Object.assign(row, {kind: row.execs.length ? 'group' : 'other'});
}

function sideColumn(side, title) {
  return {key: side, title, hint: `Time on the critical path of the ${side} run`,
    value: row => row[side].onPath,
    cell: ({[side]: {count, onPath, isLowerBound}}) => [
      count || onPath ? formatTime(onPath, isLowerBound) : '–']};
}

/** A slower step may have left the critical path, so a figure has the row's colour only if they agree. */
function changeCell(row, key, tagName) {
  const change = difference(row, key);
  const agrees = row.colour === (change > 0 ? 'slower' : 'faster') && change;
  return [element(agrees ? 'b' : tagName, agrees ? row.colour : '', formatChange(change))];
}

class ChangesCard {
  /** Calls onGroup(grouping) when the reader chooses one. */
  constructor(runs, {rows, steps, causes}, table, onGroup) {
    Object.assign(this, {table, causes, grouping: 'step'});
    const [old, now] = runs.map(execsByStep);
    const keyOf = ({change, new: {label}}) => change === 'kept' ? label : `${change}:${label}`;
    this.steps = steps.map(step => makeChangeRow(step, keyOf(step),
      side => (side === 'old' ? old : now).get(step[side].label) || []));
    // Two folded rows can have one name, so a folded row takes its key from the step that heads it.
    const members = groupBy(this.steps, step => step.foldedInto);
    this.folded = rows.map(row => {
      const own = members.get(row.foldedInto) || [];
      const key = own.length > 1 ? `folded:${this.steps[row.foldedInto].key}` : keyOf(row);
      return makeChangeRow(row, key, side => own.flatMap(step => step[side].execs));
    });
    this.paint(runs);
    byId('table-title').textContent = 'What changed';
    byId('range').textContent = 'the changes add up to the difference';
    this.buttons = [...CHANGE_GROUPINGS].map(([key, title]) => (
      Object.assign(link(title, () => onGroup(key)), {className: '', value: key})));
    byId('groupings').append(...this.buttons);
  }

  get rows() {
    return this.grouping === 'step' ? this.folded : this.steps;
  }

  /** An exec has the colour of its row, or of its step if that has no row. A stage may have its pipeline's. */
  paint(runs) {
    this.stepOfExec = new Map();
    const shown = new Map(this.folded.map(row => [row.foldedInto, row]));
    runs.forEach(run => run.execs.forEach(exec => Object.assign(exec, {colour: 'other'})));
    for (const step of this.steps) {
      const {colour} = shown.get(step.foldedInto) || step;
      for (const exec of step.execs.filter(other => other.colour === 'other')) {
        exec.colour = colour;
        this.stepOfExec.set(exec, step);
      }
    }
    for (const segment of runs.flatMap(run => run.path).filter(({exec}) => exec)) {
      segment.colour = segment.exec.colour;
    }
  }

  /** The exec of the other run that has the same place in the same step, or else that step's last; or null. */
  counterpart(exec) {
    const step = this.stepOfExec.get(exec);
    if (!step) {
      return null;
    }
    const [own, other] = exec.run.side === 'old' ? [step.old, step.new] : [step.new, step.old];
    return other.execs[Math.min(own.execs.indexOf(exec), other.execs.length - 1)] || null;
  }

  groupBy(grouping) {
    this.grouping = CHANGE_GROUPINGS.has(grouping) ? grouping : 'step';
    this.buttons.forEach(button => button.setAttribute('aria-pressed', button.value === this.grouping));
  }

  columns() {
    const largest = this.rows.reduce((most, row) => Math.max(most, size(difference(row, 'onPath'))), 1);
    const nameCell = row => [chip(row.colour),
      element('span', 'described', element('span', 'text', row.name),
        ...row.arguments ? [element('small', 'arguments', row.arguments)] : []),
      row.mark && tag(row.mark, ''),
      shareBar(size(difference(row, 'onPath')) / largest, row.colour)].filter(Boolean);
    const countCell = ({old, new: now}) => (
      old.count === now.count ? formatCount(now.count) : `${formatCount(old.count)}→${formatCount(now.count)}`);
    return [
      {key: 'name', title: 'Name', hint: 'Sort by name', value: row => row.name.toLowerCase(), cell: nameCell},
      {key: 'change', title: 'Change', hint: 'In time on the critical path',
        value: row => size(difference(row, 'onPath')), cell: row => changeCell(row, 'onPath', 'b')},
      sideColumn('old', 'Old'), sideColumn('new', 'New'),
      {key: 'self', title: 'Self', hint: 'The change in self time, on the path or not',
        value: row => size(difference(row, 'self')), cell: row => changeCell(row, 'self', 'span')},
      {key: 'count', title: 'Execs', hint: 'How often it ran', value: row => size(difference(row, 'count')),
        cell: row => [countCell(row)]},
    ];
  }

  show() {
    const sumRest = rest => [[formatChange(rest.reduce((sum, row) => sum + difference(row, 'onPath'), 0))]];
    this.table.show(this.columns(), [...this.rows], sumRest);
  }

  pick(key) {
    const row = this.rows.find(other => other.key === key && other.execs.length);
    return row ? {title: row.name, execs: row.execs, best: bestOf(row)} : null;
  }

  /** Causes are numbered from 1. One that is about the whole run picks nothing. */
  pickCause(number) {
    const cause = this.causes[number - 1];
    const execs = [...new Set(this.steps.filter(step => step.cause === number).flatMap(step => step.execs))];
    return cause && execs.length ? {title: cause.text, execs, best: bestOf(this.steps[cause.step])} : null;
  }
}

function bestOf(row) {
  return costliest((row.new.execs.length ? row.new : row.old).execs);
}
