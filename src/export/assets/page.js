// What is selected, picked out and in view. Every change goes through here, and from here into the address.
/* global Address, ChangesCard, Chart, MARKS, Matches, Run, Table, TotalsCard, View */
/* global announce, byId, copyCommand, formatRange, greatest, hull, listenForControls, markFinding */
/* global pickFinding, pickMarked, search, showCauses, showChartTitle, showDetails, showFindings */
/* global parseRange, showHeader, showLeads */
'use strict';

// Summing a large run takes longer than a frame, so the table waits for a drag or the wheel to rest.
const TABLE_DELAY_MS = 120;

class Page {
  constructor(data) {
    this.data = data;
    this.runs = data.runs.map(run => new Run(run, data.divisors));
    this.execs = this.runs.flatMap(run => run.execs);
    this.view = new View(Math.max(...this.runs.map(run => run.end)), isGradual => this.followView(isGradual));
    this.address = new Address(() => this.describe(), state => this.restore(state));
    this.table = new Table(() => this.address.note(), row => this.toggle(`row:${row.key}`));
    this.selected = null;
    this.pick = null; // see picks.js; its `key` is 'row:KEY', 'finding:N', 'cause:N' or a mark's name
    this.tableTimer = null;

    this.charts = this.runs.map(run => new Chart(run, this.view, Boolean(data.diff)));
    const largest = data.diff ? this.arrangeDiff() : this.arrangeRun();
    showHeader(data, this);
    listenForControls(this);
    // What the page opens on, unless the address says otherwise.
    this.firstGrouping = (largest && largest.grouping) || 'step';
    this.card.groupBy(this.firstGrouping);
    const pick = data.diff ? this.card.pickCause(1) : largest && this.card.pick(largest.key, this.view);
    this.firstChoice = (pick && pick.best) ||
      greatest(this.runs[this.runs.length - 1].execs, exec => exec.duration);
    this.charts[0].measure();
    this.address.read();
  }

  arrangeRun() {
    const [run] = this.runs;
    this.card = new TotalsCard(run, this.table, grouping => this.regroup(grouping));
    showFindings(run, this);
    return showLeads(run, this);
  }

  arrangeDiff() {
    [this.runs[0].side, this.runs[1].side] = ['old', 'new'];
    document.body.classList.add('diff');
    this.card = new ChangesCard(this.runs, this.data.diff, this.table, grouping => this.regroup(grouping));
    this.charts.forEach(showChartTitle);
    showCauses(this.data.diff, this);
    return null;
  }

  get query() {
    return byId('search').value.trim();
  }

  /** The one that keys act on: it has the focus, or else the selection. */
  get activeChart() {
    const {charts} = this;
    return charts.find(chart => chart.scroller === document.activeElement) ||
      charts.find(chart => chart.selected) || charts[charts.length - 1];
  }

  describe() {
    const {selected, view, card} = this;
    return {
      id: selected ? String(selected.id) : 'none',
      run: selected && selected.run.side === 'old' && 'old',
      t: view.isWhole ? 'all' : formatRange(view),
      by: card.grouping !== this.firstGrouping && card.grouping,
      sort: this.table.sort,
      pick: this.pick && this.pick.key,
      q: this.query,
      path: byId('path-only').checked && 'only',
    };
  }

  restore({id, run, t, by = this.firstGrouping, sort = '', pick = '', q = '', path}) {
    const range = parseRange(t) || {start: 0, end: this.view.limit};
    this.card.groupBy(by);
    this.table.sort = sort;
    this.view.frame(range, 0);
    byId('search').value = q;
    byId('path-only').checked = path === 'only' && !byId('path-switch').hidden;
    this.setPick(q ? '' : pick);
    const named = this.runs[run === 'old' ? 0 : this.runs.length - 1].exec(Number(id));
    this.select(id === undefined ? (this.pick && this.pick.best) || this.firstChoice : named);
    if (this.data.diff && id === undefined) {
      // The two runs can be compared at a glance only if both show their top lanes.
      this.charts.forEach(chart => chart.scroller.scrollTo(0, 0));
    } else if (named && t === undefined) {
      this.view.reveal(named);
    } else if (!named && id !== undefined && id !== 'none') {
      announce('The exec that the address names is not on this page.');
    }
  }

  followView(isGradual) {
    this.charts.forEach(chart => chart.invalidate());
    clearTimeout(this.tableTimer);
    this.tableTimer = isGradual ? setTimeout(() => this.followView(false), TABLE_DELAY_MS) : null;
    if (!isGradual) {
      this.card.show(this.view);
    }
    this.address.note(isGradual ? 'moving' : null);
  }

  regroup(grouping) {
    this.card.groupBy(grouping);
    if (this.pick && this.pick.key.startsWith('row:')) {
      this.setPick('');
    }
    byId('table').parentElement.scrollTop = 0;
    this.followView(false);
  }

  select(exec, gesture) {
    this.selected = exec;
    for (const chart of this.charts) {
      chart.selected = exec && exec.run === chart.run ? exec : null;
      chart.invalidate();
      if (chart.selected) {
        chart.scrollTo(exec);
        chart.lastSelected = exec;
        if (document.activeElement.matches('.lanes')) {
          chart.scroller.focus({preventScroll: true});
        }
      }
    }
    const change = this.data.diff && this.card.stepOfExec.get(exec);
    showDetails(exec, {fields: this.data.fields, change, go: other => this.goTo(other)});
    this.matches.show(this.isStepping ? exec : null);
    this.address.note(gesture);
  }

  /** Selects an exec, if there is one, and brings it into view. */
  goTo(exec, gesture) {
    if (exec) {
      this.select(exec, gesture);
      this.view.reveal(exec);
    }
  }

  goToOtherRun() {
    const other = this.data.diff && this.selected && this.card.counterpart(this.selected);
    if (other) {
      this.goTo(other);
      this.focusTimeline();
    } else if (this.data.diff) {
      announce(this.selected ? 'The other run does not have this step.' : 'Select an exec first.');
    }
  }

  /** A click on the timeline. */
  chooseItem({exec, phase, stretch}) {
    if (exec) {
      this.select(exec);
    } else if (phase) {
      this.regroup('phase');
      const row = this.table.rows.find(({name}) => name === phase.label);
      this.choose(row ? `row:${row.key}` : '');
    } else if (stretch) {
      this.view.frame(stretch, 0);
    }
  }

  findPick(key) {
    if (key.startsWith('row:')) {
      return this.card.pick(key.slice('row:'.length), this.view);
    }
    if (key.startsWith('finding:')) {
      return pickFinding(this.runs[0], Number(key.slice('finding:'.length)));
    }
    const [name, detail] = key.split(':');
    if (name === 'cause') {
      return this.data.diff ? this.card.pickCause(Number(detail)) : null;
    }
    const run = this.runs.find(({side}) => side === detail);
    return run && MARKS.has(name) ? pickMarked(run.execs, name) : null;
  }

  /** An empty key, like any that names nothing, leaves nothing picked. */
  setPick(key, gesture) {
    const pick = this.findPick(key);
    this.pick = pick && {...pick, key};
    this.table.choose(pick && key.startsWith('row:') ? key.slice('row:'.length) : null);
    markFinding(pick && key);
    this.updateMatches(gesture);
  }

  /** The view stays as it is while any of the execs shows, since the table would change with it. */
  choose(key) {
    byId('search').value = '';
    this.setPick(key);
    const {pick, view} = this;
    if (pick && pick.best) {
      this.isStepping = Boolean(pick.isOrdered);
      this.select(pick.best);
      if (pick.best.end < view.start || pick.best.start > view.end) {
        view.frame(hull(pick.execs));
      }
    }
  }

  toggle(key) {
    this.choose(this.pick && this.pick.key === key ? '' : key);
  }

  /** A row of the whole run. */
  chooseRow(grouping, key) {
    this.regroup(grouping);
    this.view.fit();
    this.choose(`row:${key}`);
  }

  search() {
    this.setPick('', 'typing');
  }

  updateMatches(gesture) {
    let {execs = null} = this.query ? {execs: search(this.execs, this.query)} : this.pick || {};
    const isPathOnly = byId('path-only').checked;
    if (isPathOnly) {
      execs = (execs || this.execs).filter(exec => exec.passes);
    }
    this.matches = new Matches({...this.pick, execs, ...isPathOnly && {missing: 0}});
    this.isStepping = false;
    this.matches.show(null);
    this.charts.forEach(chart => chart.highlight(this.matches.set));
    this.address.note(gesture);
  }

  step(direction) {
    const next = this.matches.next(this.isStepping ? this.selected : null, direction);
    this.isStepping = true;
    this.goTo(next, 'stepping');
  }

  stepThroughFailures(direction) {
    const {run} = this.activeChart;
    const key = run.side ? `failed:${run.side}` : 'failed';
    if (!run.execs.some(exec => exec.isFailed)) {
      announce(run.side ? `No command failed in the ${run.side} run.` : 'No command failed.');
      return;
    }
    if (!this.pick || this.pick.key !== key) {
      byId('search').value = '';
      this.setPick(key);
    }
    this.step(direction);
  }

  unpick() {
    byId('path-only').checked = false;
    this.choose('');
    this.focusTimeline();
  }

  clear() {
    this.unpick();
    this.select(null);
  }

  focusTimeline() {
    (this.charts.find(chart => chart.selected) || this.charts[0]).scroller.focus({preventScroll: true});
  }

  frameSelection() {
    if (this.selected) {
      this.view.frame(this.selected);
    }
  }

  /** Around the selection while that is in view. */
  zoom(factor) {
    const {view, selected} = this;
    const isVisible = selected && selected.end >= view.start && selected.start <= view.end;
    view.zoom(factor,
      isVisible ? (Math.max(selected.start, view.start) + Math.min(selected.end, view.end)) / 2 : undefined);
  }

  copy() {
    copyCommand(this.selected, this.data.redacted);
  }
}

window.page = new Page(JSON.parse(byId('run').textContent));
