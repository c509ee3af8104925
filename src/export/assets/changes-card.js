// "What changed": the rows of `exectime diff`, and the colours that pick their execs out on both timelines.
/* global byId, chip, costliest, element, formatChange, formatCount, formatTime, groupBy, shareBar, tag */
/* exported ChangesCard */
'use strict';

function difference(row, key) {
  return row.old[key] === null || row.new[key] === null ? null : row.new[key] - row.old[key];
}

const size = value => value === null ? null : Math.abs(value);

function colourOf(row) {
  if (!row.standsOut) {
    return 'other';
  }
  const change = difference(row, 'onPath') || difference(row, 'self') || difference(row, 'count');
  return change > 0 ? 'slower' : change < 0 ? 'faster' : 'altered';
}

/** By the names of blame's rows, so a stage is listed under its pipeline too. */
function execsByStep(run) {
  const byName = groupBy(run.execs, run.groupNames('label').ofExec);
  for (const [name, segments] of groupBy(run.path.filter(({stages}) => stages), ({label}) => label)) {
    byName.set(name, byName.get(name) || [...new Set(segments.flatMap(({stages}) => stages))]);
  }
  return byName;
}

function sideColumn(side, title) {
  return {key: side, title, hint: `Time on the critical path of the ${side} run`,
    value: row => row[side].onPath,
    cell: row => [row[side].count ? formatTime(row[side].onPath, row[side].isLowerBound) : '–']};
}

class ChangesCard {
  constructor(runs, changes, table) {
    this.table = table;
    this.grouping = 'step';
    this.rowOfExec = new Map();
    const [oldExecs, newExecs] = runs.map(execsByStep);
    this.rows = changes.map(change => {
      const name = change[change.change === 'removed' ? 'old' : 'new'].label;
      const row = {...change, name, key: change.change === 'kept' ? name : `${change.change}:${name}`};
      for (const [side, byLabel] of [[row.old, oldExecs], [row.new, newExecs]]) {
        side.execs = (side.count && byLabel.get(side.label)) || [];
        side.isLowerBound = side.execs.some(exec => exec.isUnfinished);
      }
      row.execs = [...row.old.execs, ...row.new.execs];
      return Object.assign(row, {kind: row.execs.length ? 'group' : 'other', colour: colourOf(row)});
    });
    this.paint(runs);
    byId('table-title').textContent = 'What changed';
    byId('range').textContent = 'the changes add up to the difference';
    byId('groupings').hidden = true;
  }

  /** An exec with two rows, its own and its pipeline's, goes by the largest change that stands out. */
  paint(runs) {
    for (const row of [...this.rows, ...this.rows.filter(({standsOut}) => standsOut).reverse()]) {
      row.execs.forEach(exec => this.rowOfExec.set(exec, row));
    }
    for (const run of runs) {
      for (const exec of run.execs) {
        exec.colour = this.rowOfExec.has(exec) ? this.rowOfExec.get(exec).colour : 'other';
      }
      for (const segment of run.path.filter(({exec}) => exec)) {
        segment.colour = segment.exec.colour;
      }
    }
  }

  groupBy() {}

  columns() {
    const largest = this.rows.reduce((most, row) => Math.max(most, size(difference(row, 'onPath'))), 1);
    const nameCell = row => [chip(row.colour), element('span', 'text', row.name),
      row.change !== 'kept' && tag(row.change, ''),
      row.argumentsAdded.length + row.argumentsRemoved.length > 0 && tag('arguments', ''),
      shareBar(size(difference(row, 'onPath')) / largest, row.colour)].filter(Boolean);
    const countCell = ({old, new: now}) => (
      old.count === now.count ? formatCount(now.count) : `${formatCount(old.count)}→${formatCount(now.count)}`);
    return [
      {key: 'name', title: 'Name', hint: 'Sort by name', value: row => row.name.toLowerCase(), cell: nameCell},
      {key: 'change', title: 'Change', hint: 'In time on the critical path',
        value: row => size(difference(row, 'onPath')),
        cell: row => [element('b', row.colour, formatChange(difference(row, 'onPath')))]},
      sideColumn('old', 'Old'), sideColumn('new', 'New'),
      {key: 'self', title: 'Self', hint: 'The change in self time, on the path or not',
        value: row => size(difference(row, 'self')), cell: row => [formatChange(difference(row, 'self'))]},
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
    if (!row) {
      return null;
    }
    const {execs} = row.new.execs.length ? row.new : row.old;
    return {title: row.name, execs: row.execs, best: costliest(execs)};
  }
}
