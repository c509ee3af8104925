// One run on the timeline: its overview, and below that its lanes, which scroll.
/* global union */
/* global Overview, Painter, ROW_HEIGHT, byId, fill, formatTime, groupBy, prepareCanvas, readTheme */
/* exported Chart */
'use strict';

const GUTTER = 92;
const NARROW_GUTTER = 58;
const NARROW_WIDTH = 520;
const RIGHT_MARGIN = 6;
const BOTTOM_MARGIN = 6;

const groupByRow = spans => groupBy(spans, span => span.row);

function captionOf({label, duration, isUnfinished}, width) {
  return width > 150 ? `${label}  ${formatTime(duration, isUnfinished)}` : label;
}

class Chart {
  /** Several charts can share one view. */
  constructor(run, view, isBrief) {
    this.run = run;
    this.view = view;
    this.root = byId('chart').content.firstElementChild.cloneNode(true);
    byId('timeline').append(this.root);
    this.overview = new Overview(run, view, this.root.querySelector('.overview'), isBrief);
    this.bars = this.root.querySelector('.bars');
    this.scroller = this.root.querySelector('.lanes');
    this.rows = groupByRow(run.execs);
    // The path can be charged to an exec for the moment between its fork and its start.
    this.pathRows = groupByRow(run.path.filter(({exec, end}) => exec && end > exec.start).map(
      ({exec, start, end}) => ({row: exec.row, start: Math.max(start, exec.start), end})));
    this.highlighted = null; // like `rows`, while only some execs are of interest
    this.selected = null;
    this.lastSelected = null; // where the arrow keys resume after the selection was in another chart
    this.range = null; // being dragged on the axis
    this.isDue = false;

    this.height = run.laneOfRow.length * ROW_HEIGHT + BOTTOM_MARGIN;
    this.bars.parentElement.style.height = `${this.height}px`;
    this.scroller.addEventListener('scroll', () => this.invalidate());
    new ResizeObserver(() => this.invalidate()).observe(this.scroller);
  }

  changeTheme() {
    this.theme = readTheme();
    this.invalidate();
  }

  /** Dims all but the execs in a set; null dims none. */
  highlight(execs) {
    const own = execs && this.run.execs.filter(exec => execs.has(exec));
    this.highlighted = own && groupByRow(own);
    this.overview.highlight(execs, union(own || []));
    this.invalidate();
  }

  scrollTo(exec) {
    const top = exec.row * ROW_HEIGHT;
    const {scrollTop, clientHeight} = this.scroller;
    // Its ancestors lie above it, so most of the room goes to them.
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) {
      const rowsAbove = Math.max(Math.floor(clientHeight / ROW_HEIGHT) - 2, 0);
      this.scroller.scrollTop = (exec.row - rowsAbove) * ROW_HEIGHT;
    }
  }

  /** What is drawn at a point of either canvas: {exec}, or what the overview finds. */
  itemAt(canvas, x, y) {
    if (x < this.view.left) {
      return {};
    }
    if (canvas !== this.bars) {
      return this.overview.itemAt(x, y);
    }
    const row = Math.floor((y + this.scroller.scrollTop) / ROW_HEIGHT);
    return {exec: this.view.find(this.rows.get(row) || [], x)};
  }

  invalidate() {
    if (!this.isDue) {
      this.isDue = true;
      requestAnimationFrame(() => this.draw());
    }
  }

  /** Gives the width of the canvases, and tells the view where on them it lies. */
  measure() {
    const width = this.scroller.clientWidth;
    this.view.left = width < NARROW_WIDTH ? NARROW_GUTTER : GUTTER;
    this.view.width = Math.max(width - this.view.left - RIGHT_MARGIN, 1);
    return width;
  }

  draw() {
    this.isDue = false;
    const width = this.measure();
    const ticks = this.view.ticks();
    this.overview.draw({width, ticks, theme: this.theme, range: this.range, isNarrow: width < NARROW_WIDTH});
    this.drawLanes(width, ticks);
  }

  drawLanes(width, ticks) {
    const {theme} = this;
    const {laneOfRow} = this.run;
    const {scrollTop, clientHeight: height} = this.scroller;
    const context = prepareCanvas(this.bars, width, Math.min(height, this.height), theme('sans'));
    const painter = new Painter(context, this.view, theme);
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    const last = Math.min(Math.floor((scrollTop + height) / ROW_HEIGHT), laneOfRow.length - 1);
    const top = row => row * ROW_HEIGHT - Math.round(scrollTop);

    for (let row = first; row <= last; row++) {
      if (laneOfRow[row] % 2) {
        fill(context, theme('band'), 0, top(row), width, ROW_HEIGHT);
      }
      if (row === first || laneOfRow[row] !== laneOfRow[row - 1]) {
        painter.heading(`Lane ${laneOfRow[row] + 1}`, top(row) + ROW_HEIGHT / 2 + 1);
      }
    }
    painter.grid(ticks, 0, height);
    for (let row = first; row <= last; row++) {
      const highlighted = this.highlighted && (this.highlighted.get(row) || []);
      painter.row(this.rows.get(row), highlighted, top(row), captionOf);
      painter.underline(this.pathRows.get(row) || [], top(row), Boolean(highlighted));
    }
    if (this.selected) {
      painter.outline(this.selected, top(this.selected.row), height);
    }
    painter.shade(this.range, height);
  }
}
