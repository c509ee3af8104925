// "Where the time went": the totals of the visible range, grouped as the reader chooses.
/* global byId, chip, element, formatCount, formatDuration, formatShare, formatTime, link, pathText, tag */
/* global costliestExec, execsOfRow, sumRange */
/* exported TotalsCard, shareBar */
'use strict';

// For each: its title, what it means, and why a log may lack it.
const GROUPINGS = new Map([
  ['step', ['Step', 'By label, with the small ones of a program in one row, as in exectime blame']],
  ['program', ['Program', 'By the name of the program']],
  ['label', ['Label', 'By program and subject, such as cc main.c']],
  ['phase', ['Phase', 'By the part of the run, with all that it started', 'Phases need the critical path']],
  ['folder', ['Folder', 'By working folder', 'This log has no folders; exectime record gives them']],
  ['site', ['Script line', 'By the line that started it',
    'This log has no script lines; exectime record gives them']],
  ['target', ['Target', 'By the target or package that it was started for', 'This log has no targets']],
  ['source', ['Source', 'By the folder of the source file that it compiles', 'This log has no compiles']],
]);

function shareBar(share, className = '') {
  const bar = element('span', `share ${className}`);
  bar.style.width = `${100 * Math.min(share, 1)}%`;
  return bar;
}

function timeColumn(key, title, hint) {
  const hasNoExecs = row => row.kind === 'pipeline' || row.kind === 'other';
  return {key, title, hint, value: row => row[key],
    cell: row => [hasNoExecs(row) ? '' : formatTime(row[key], row.isLowerBound)]};
}

function cpuColumn() {
  const column = timeColumn('cpu', 'CPU', '? where the log lacks it; ≥ where an exec runs out of view');
  return {...column, cell: row => row.hasPartialCpu ? [formatTime(row.cpu || null, true)] : column.cell(row)};
}

class TotalsCard {
  constructor(run, table, onRegroup) {
    this.run = run;
    this.table = table;
    this.grouping = 'step';
    for (const [grouping, [title, meaning, lack]] of GROUPINGS) {
      const button = link(title, () => onRegroup(grouping));
      button.className = '';
      button.dataset.grouping = grouping;
      button.disabled = !this.offers(grouping);
      button.title = button.disabled ? lack : meaning;
      byId('groupings').append(button);
    }
    byId('no-path').hidden = run.about.hasPath;
  }

  offers(grouping) {
    return grouping === 'step' || this.run.hasGrouping(grouping);
  }

  groupBy(grouping) {
    this.grouping = this.offers(grouping) ? grouping : 'step';
  }

  nameCell(row, total) {
    const isPath = ['folder', 'site', 'source', 'target'].includes(this.grouping);
    const hasColour = row.exec && !isPath && this.grouping !== 'phase';
    return [hasColour && chip(row.exec.colour),
      isPath && row.kind === 'group' ? pathText(this.run.shorten(row.name)) : element('span', 'text', row.name),
      row.kind === 'pipeline' && tag('pipeline', ''),
      row.tracerTime > row.wall / 2 && tag('mostly tracer', 'caution'),
      this.run.about.hasPath && shareBar(row.onPath / (total || 1))].filter(Boolean);
  }

  columns(total) {
    const {about} = this.run;
    const onPath = {key: 'path', title: 'On the path', hint: 'Time in which the run was waiting for it',
      value: row => row.onPath,
      cell: row => [element('b', '', formatTime(row.onPath, row.isLowerBound)),
        element('span', 'percent', formatShare(row.onPath, total))]};
    return [
      {key: 'name', title: 'Name', hint: 'Sort by name',
        value: row => row.name.toLowerCase(), cell: row => this.nameCell(row, total)},
      about.hasPath ? onPath : timeColumn('wall', 'Wall', 'Time from start to end, summed'),
      timeColumn('self', 'Self', 'Time in which none of its children ran, on the path or not'),
      this.run.hasColumn('cpu_ns') && cpuColumn(),
      {key: 'count', title: 'Execs', hint: 'How often it ran', value: row => row.count,
        cell: row => [row.count === null ? '' : formatCount(row.count)]},
    ].filter(Boolean);
  }

  show(view) {
    const {rows, total} = sumRange(this.run, this.grouping, view);
    const columns = this.columns(total);
    const sumRest = rest => {
      const sum = key => rest.reduce((soFar, row) => soFar + row[key], 0);
      const isLowerBound = rest.some(row => row.isLowerBound);
      return [columns[1].cell({onPath: sum('onPath'), wall: sum('wall'), isLowerBound})];
    };
    this.table.show(columns, rows, sumRest);
    const range = view.isWhole ? 'in the whole run' :
      `in the ${formatDuration(view.length)} in view, from ${formatDuration(view.start)}`;
    byId('range').textContent = range + (this.run.isPartial ? ', for the execs on this page' : '');
    byId('range').classList.toggle('zoomed', !view.isWhole);
    for (const button of byId('groupings').children) {
      button.setAttribute('aria-pressed', button.dataset.grouping === this.grouping);
    }
  }

  /** What choosing the row with this key picks out while `range` is in view, or null. */
  pick(key, range) {
    const row = sumRange(this.run, this.grouping, range).rows.find(other => other.key === key);
    if (!row || row.kind === 'other') {
      return null;
    }
    const execs = execsOfRow(this.run, this.grouping, row);
    return {title: row.name, execs, best: costliestExec(row, execs, range)};
  }
}
