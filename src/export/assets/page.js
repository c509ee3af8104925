// What is selected and highlighted, and the controls and keys that change it.
/* global Chart, Run, byId, colourChips, formatCount, formatDuration, listenForGestures, plural */
/* global showBlame, showDetails, showHeader */
'use strict';

const ZOOM_STEP = 1.6;
const PAN_STEP = 120;

const most = (execs, measure) => execs.reduce((best, exec) => measure(exec) > measure(best) ? exec : best);
const weight = exec => exec.onPath === null ? exec.duration : exec.onPath;

class Page {
  constructor(run) {
    this.run = run;
    this.chart = new Chart(run);
    this.blameRow = null;
    this.matches = null; // longest first
    this.matchIndex = -1;

    showHeader(run);
    showBlame(run, (row, tableRow) => this.chooseBlameRow(row, tableRow));
    const darkScheme = matchMedia('(prefers-color-scheme: dark)');
    darkScheme.addEventListener('change', () => this.setDark(darkScheme.matches));
    this.setDark(darkScheme.matches);
    this.listen();
    this.select(run.execs.length ? most(run.execs, weight) : null);
  }

  listen() {
    const {chart} = this;
    listenForGestures(chart, chart.bars, exec => this.select(exec));
    listenForGestures(chart, chart.overview, exec => {
      this.select(exec);
      chart.scrollTo(exec);
    });
    byId('zoom-in').addEventListener('click', () => this.zoom(ZOOM_STEP));
    byId('zoom-out').addEventListener('click', () => this.zoom(1 / ZOOM_STEP));
    byId('fit').addEventListener('click', () => chart.view.fit());
    byId('theme').addEventListener('click', () => this.setDark(!this.isDark));
    byId('help-button').addEventListener('click', () => byId('help').showModal());
    byId('path-only').addEventListener('change', () => this.updateMatches());
    byId('search').addEventListener('input', () => this.updateMatches());
    document.addEventListener('keydown', event => {
      const action = !event.ctrlKey && !event.metaKey && !event.altKey && this.actionFor(event);
      if (action) {
        event.preventDefault();
        action();
      }
    });
  }

  setDark(isDark) {
    this.isDark = isDark;
    document.documentElement.classList.toggle('dark', isDark);
    byId('theme').textContent = isDark ? 'Light' : 'Dark';
    this.chart.readTheme();
    colourChips(this.chart);
  }

  select(exec) {
    this.chart.selected = exec;
    this.chart.invalidate();
    showDetails(this.run, exec, other => this.goTo(other));
    colourChips(this.chart);
  }

  /** Selects an exec, if there is one, and brings it into view. */
  goTo(exec) {
    if (exec) {
      this.select(exec);
      this.chart.view.reveal(exec);
      this.chart.scrollTo(exec);
    }
  }

  /** Around the selection while that is in view. */
  zoom(factor) {
    const {view, selected} = this.chart;
    const isVisible = selected && selected.end >= view.start && selected.start <= view.end;
    view.zoom(factor,
      isVisible ? (Math.max(selected.start, view.start) + Math.min(selected.end, view.end)) / 2 : undefined);
  }

  markBlameRow(row, tableRow) {
    this.blameRow = row;
    for (const other of byId('blame-rows').children) {
      other.classList.toggle('chosen', other === tableRow);
    }
  }

  chooseBlameRow(row, tableRow) {
    const isNew = row !== this.blameRow;
    this.markBlameRow(isNew ? row : null, isNew ? tableRow : null);
    byId('search').value = '';
    this.updateMatches();
    if (isNew && this.matches.length) {
      this.goTo(most(this.matches, weight));
    }
  }

  updateMatches() {
    const query = byId('search').value.trim();
    if (query) {
      this.markBlameRow(null, null);
    }
    let execs = query ? this.run.search(query) : this.blameRow && this.run.execsOfBlameRow(this.blameRow);
    if (byId('path-only').checked) {
      execs = (execs || this.run.execs).filter(exec => exec.passes);
    }
    this.chart.highlight(execs);
    this.matches = execs;
    this.matchIndex = -1;
    this.showMatchCount();
  }

  showMatchCount() {
    const {matches, matchIndex} = this;
    let text = '';
    if (matches) {
      text = `${matchIndex < 0 ? '' : `${formatCount(matchIndex + 1)} of `}${plural(matches.length, 'exec')}`;
      if (matches.length && matches.every(exec => exec.self !== null)) {
        text += `, ${formatDuration(matches.reduce((sum, exec) => sum + exec.self, 0))} of self time in all`;
      }
    }
    byId('matches').textContent = text;
  }

  stepThroughMatches(step) {
    const count = this.matches ? this.matches.length : 0;
    if (!count) {
      return;
    }
    if (this.matchIndex < 0) {
      this.matches = [...this.matches].sort((a, b) => b.duration - a.duration);
    }
    this.matchIndex = this.matchIndex < 0 && step < 0 ? count - 1 : (this.matchIndex + step + count) % count;
    this.goTo(this.matches[this.matchIndex]);
    this.showMatchCount();
  }

  clear() {
    byId('search').value = '';
    this.markBlameRow(null, null);
    this.updateMatches();
    this.select(null);
    this.chart.scroller.focus();
  }

  /** What a key does where it was pressed, or nothing if it is the browser's. */
  actionFor({key, shiftKey, target}) {
    const {view, selected, scroller} = this.chart;
    if (byId('help').open) {
      return null;
    }
    if (target === byId('search')) {
      return {Enter: () => this.stepThroughMatches(shiftKey ? -1 : 1), Escape: () => this.clear()}[key];
    }
    const move = choose => () => this.goTo(selected ? choose() : this.run.roots[0]);
    const onTimeline = target !== scroller && target !== document.body ? {} : {
      ArrowLeft: move(() => this.run.siblings(selected)[selected.position - 1]),
      ArrowRight: move(() => this.run.siblings(selected)[selected.position + 1]),
      ArrowUp: move(() => selected.parent),
      ArrowDown: move(() => selected.children && selected.children[0]),
      Enter: () => selected && view.frame(selected),
    };
    const zoomIn = () => this.zoom(ZOOM_STEP);
    const zoomOut = () => this.zoom(1 / ZOOM_STEP);
    return onTimeline[key] || {
      '+': zoomIn, '=': zoomIn, 'w': zoomIn, '-': zoomOut, 's': zoomOut,
      'a': () => view.pan(-PAN_STEP),
      'd': () => view.pan(PAN_STEP),
      '0': () => view.fit(),
      '/': () => byId('search').focus(),
      '?': () => byId('help').showModal(),
      'escape': () => this.clear(),
    }[key.toLowerCase()];
  }
}

window.page = new Page(new Run(JSON.parse(byId('run').textContent)));
