// What is selected, picked out and in view. Every change goes through here, and from here into the address.
/* global Address, ChangesCard, Chart, MARKS, Matches, Run, Table, TotalsCard, View */
/* global announce, byId, copyCommand, formatRange, greatest, hull, listenForControls, markFinding */
/* global pickFinding, pickMarked, search, showCauses, showChartTitle, showDetails, showFindings */
/* global countShown, formatExactRange, parseRange, plural, showHeader, showLeads, sumRange */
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
    if (data.diff) {
      this.arrangeDiff();
    } else {
      this.arrangeRun();
    }
    showHeader(data, this);
    listenForControls(this);
    // What the page opens on, unless the address says otherwise.
    this.card.groupBy('step');
    const pick = data.diff ? this.card.pickCause(1) : this.pickLargestStep();
    this.firstChoice = (pick && pick.best) ||
      greatest(this.runs[this.runs.length - 1].execs, exec => exec.duration);
    this.charts[0].measure();
    this.address.read();
  }

  arrangeRun() {
    const [run] = this.runs;
    this.card = new TotalsCard(run, this.table, grouping => this.regroup(grouping));
    showFindings(run, this);
    showLeads(run, this);
  }

  pickLargestStep() {
    const [run] = this.runs;
    const rows = sumRange(run, 'step', this.view).rows.filter(row => row.kind !== 'other' && row.onPath > 0);
    return rows.length ? this.card.pick(greatest(rows, row => row.onPath).key, this.view) : null;
  }

  arrangeDiff() {
    [this.runs[0].side, this.runs[1].side] = ['old', 'new'];
    document.body.classList.add('diff');
    this.card = new ChangesCard(this.runs, this.data.diff, this.table, grouping => this.regroup(grouping));
    this.charts.forEach(showChartTitle);
    showCauses(this.data.diff, this);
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
      by: card.grouping !== 'step' && card.grouping,
      sort: this.table.sort,
      pick: this.pick && this.pick.key,
      in: this.pick && this.pick.range && formatExactRange(this.pick.range),
      q: this.query,
      path: byId('path-only').checked && 'only',
    };
  }

  restore({id, run, t, by = 'step', sort = '', pick = '', in: pickedIn, q = '', path}) {
    const whole = {start: 0, end: this.view.limit};
    this.card.groupBy(by);
    this.table.sort = sort;
    this.view.frame(parseRange(t) || whole, 0);
    byId('search').value = q;
    byId('path-only').checked = path === 'only' && !byId('path-switch').hidden;
    this.setPick(q ? '' : pick, null, parseRange(pickedIn) || whole);
    const named = this.runs[run === 'old' ? 0 : this.runs.length - 1].exec(Number(id));
    const best = q ? this.matches.longest() : (this.pick && this.pick.best) || this.firstChoice;
    this.select(id === undefined ? best : named);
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

  findPick(key, range) {
    if (key.startsWith('row:')) {
      return this.card.pick(key.slice('row:'.length), range);
    }
    if (key.startsWith('finding:')) {
      return pickFinding(this.runs[0], Number(key.slice('finding:'.length)));
    }
    const [name, detail] = key.split(':');
    if (name === 'cause') {
      return this.data.diff ? this.card.pickCause(Number(detail)) : null;
    }
    const run = this.runs.find(({side}) => side === detail);
    return run && MARKS.has(name) ? pickMarked(run, name) : null;
  }

  /**
   * An empty key, like any that names nothing, leaves nothing picked. Which steps share a row depends on the
   * range in view, so a row's pick keeps the range in which it was made.
   */
  setPick(key, gesture, {start, end} = this.view) {
    // Whole nanoseconds survive the trip through the address.
    const range = {start: Math.round(start), end: Math.round(end)};
    const pick = this.findPick(key, range);
    const needsRange = key.startsWith('row:') && !this.data.diff && range.end - range.start < this.view.limit;
    this.pick = pick && {...pick, key, range: needsRange && range};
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
  chooseRow(grouping, name) {
    this.regroup(grouping);
    this.view.fit();
    const row = this.table.rows.find(other => other.name === name);
    this.choose(row ? `row:${row.key}` : '');
    if (!row) {
      announce(`This page shows only a part of the run, and has no row for ${name}.`);
    }
  }

  /** Selects the longest match. While the reader types, the view may pan to it but does not zoom. */
  search() {
    this.setPick('', 'typing');
    if (this.query) {
      const hit = this.matches.longest();
      this.select(hit, 'typing');
      if (hit) {
        this.view.panTo(hit);
      }
    }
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
    const names = ['failed', 'unstarted'];
    const name = names.find(other => countShown(run, MARKS.get(other)));
    const key = run.side ? `${name}:${run.side}` : name;
    if (!name) {
      const count = names.reduce((sum, other) => sum + MARKS.get(other).count(run), 0);
      announce(count ? `${plural(count, 'command')} failed, but this page shows none of them.` :
        `The log${run.side ? ` of the ${run.side} run` : ''} shows no failed command.`);
      return;
    }
    if (!this.pick || this.pick.key !== key) {
      byId('search').value = '';
      this.setPick(key);
    }
    this.step(direction);
  }

  /** The focus stays where it is, unless that is on a button which is about to go. */
  unpick() {
    if (byId('stepper').contains(document.activeElement)) {
      this.focusTimeline();
    }
    byId('path-only').checked = false;
    this.choose('');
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
