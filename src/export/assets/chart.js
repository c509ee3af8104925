// Draws the two canvases: the overview (axis, active processes, critical path) and the lanes below it.
/* global View, byId, formatCount, formatDuration, formatTick */
/* exported Chart */
'use strict';

const GUTTER = 92;
const RIGHT_MARGIN = 12;
const AXIS_HEIGHT = 24;
const GRAPH_HEIGHT = 46;
const ROW_HEIGHT = 22;
const PATH_TOP = AXIS_HEIGHT + GRAPH_HEIGHT + 6;
const BOTTOM_MARGIN = 6;
const WIDEST_SLIVER = 3;
const DIMMED = 0.25;

function groupByRow(spans) {
  const rows = new Map();
  for (const span of spans) {
    if (!rows.has(span.row)) {
      rows.set(span.row, []);
    }
    rows.get(span.row).push(span);
  }
  return rows;
}

/** Sizes a canvas in CSS pixels, and gives its cleared context. */
function prepareCanvas(canvas, width, height, font) {
  const scale = window.devicePixelRatio;
  if (canvas.width !== Math.round(width * scale) || canvas.height !== Math.round(height * scale)) {
    canvas.width = Math.round(width * scale);
    canvas.height = Math.round(height * scale);
  }
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext('2d');
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = `12px ${font}`;
  context.textBaseline = 'middle';
  return context;
}

function fill(context, colour, x, y, width, height) {
  context.fillStyle = colour;
  context.fillRect(x, y, width, height);
}

function write(context, colour, text, x, y) {
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

/** The longest start of `text` that fits, or nothing if that would say too little. */
function fitText(context, text, room) {
  let shown = text.slice(0, Math.ceil(room / 3));
  let width = context.measureText(shown).width;
  if (shown === text && width <= room) {
    return text;
  }
  while (shown.length > 1 && width + 10 > room) {
    shown = shown.slice(0, Math.min(shown.length - 1, Math.floor(shown.length * room / width)));
    width = context.measureText(shown).width;
  }
  return shown.length > 1 ? `${shown}…` : '';
}

/** Collects thin bars of one row, and fills neighbours of one colour as one. Few calls make a fast frame. */
class Slivers {
  constructor() {
    this.edgesByColour = new Map();
  }

  add(colour, x, width) {
    const edges = this.edgesByColour.get(colour);
    if (!edges) {
      this.edgesByColour.set(colour, [x, x + width]);
    } else if (x <= edges[edges.length - 1]) {
      edges[edges.length - 1] = x + width;
    } else {
      edges.push(x, x + width);
    }
  }

  fill(context, y, height) {
    for (const [colour, edges] of this.edgesByColour) {
      context.fillStyle = colour;
      for (let i = 0; i < edges.length; i += 2) {
        context.fillRect(edges[i], y, edges[i + 1] - edges[i], height);
      }
    }
  }
}

class Chart {
  constructor(run) {
    this.run = run;
    this.view = new View(run.end, () => this.invalidate());
    this.overview = byId('overview');
    this.bars = byId('bars');
    this.scroller = byId('lanes');
    this.rows = groupByRow(run.execs);
    // The path can be charged to an exec for the moment between its fork and its start.
    this.pathRows = groupByRow(run.path.filter(span => span.end > span.exec.start).map(span => (
      {row: span.row, start: Math.max(span.start, span.exec.start), end: span.end})));
    this.highlighted = null; // like `rows`, while only some execs are of interest
    this.highlightedPath = null;
    this.selected = null;
    this.range = null; // being dragged on the axis
    this.isDue = false;

    this.height = run.laneOfRow.length * ROW_HEIGHT + BOTTOM_MARGIN;
    byId('lanes-height').style.height = `${this.height}px`;
    this.scroller.addEventListener('scroll', () => this.invalidate());
    new ResizeObserver(() => this.invalidate()).observe(this.scroller);
  }

  readTheme() {
    const style = getComputedStyle(document.documentElement);
    const names = ['band', 'line', 'grid', 'text', 'faint', 'link', 'path', 'active', 'bad', 'sans', 'programs',
      'other-program'];
    this.theme = Object.fromEntries(names.map(name => [name, style.getPropertyValue(`--${name}`).trim()]));
    this.palette = this.theme.programs.split(' ');
    this.invalidate();
  }

  colour(rank) {
    return this.palette[rank] || this.theme['other-program'];
  }

  /** Dims all but these execs, which are in order of start; null dims none. */
  highlight(execs) {
    const chosen = new Set(execs);
    this.highlighted = execs && groupByRow(execs);
    this.highlightedPath = execs && this.run.path.filter(span => chosen.has(span.exec));
    this.invalidate();
  }

  scrollTo(exec) {
    const top = exec.row * ROW_HEIGHT;
    const {scrollTop, clientHeight} = this.scroller;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) {
      this.scroller.scrollTop = top - clientHeight / 2;
    }
  }

  /** What is drawn at a point of either canvas: {exec}, {exec, segment}, {active}, or none of these. */
  itemAt(canvas, x, y) {
    const {view, run} = this;
    if (x < view.left) {
      return {};
    }
    if (canvas === this.bars) {
      return {exec: view.find(this.rows.get(Math.floor((y + this.scroller.scrollTop) / ROW_HEIGHT)) || [], x)};
    }
    if (y >= PATH_TOP) {
      const segment = view.find(run.path, x);
      return {exec: segment && segment.exec, segment};
    }
    return y >= AXIS_HEIGHT ? {active: run.activity.mean(view.time(x), view.time(x + 1))} : {};
  }

  invalidate() {
    if (!this.isDue) {
      this.isDue = true;
      requestAnimationFrame(() => this.draw());
    }
  }

  draw() {
    this.isDue = false;
    const width = this.scroller.clientWidth;
    this.view.left = GUTTER;
    this.view.width = Math.max(width - GUTTER - RIGHT_MARGIN, 1);
    const ticks = this.view.ticks();
    this.drawOverview(width, ticks);
    this.drawLanes(width, ticks);
  }

  drawGrid(context, ticks, top, height) {
    for (const time of ticks.times) {
      fill(context, this.theme.grid, Math.floor(this.view.x(time)), top, 1, height);
    }
    fill(context, this.theme.line, GUTTER - 1, 0, 1, top + height);
  }

  drawOverview(width, ticks) {
    const {view, theme, run} = this;
    const height = run.about.hasPath ? PATH_TOP + ROW_HEIGHT + 5 : AXIS_HEIGHT;
    const context = prepareCanvas(this.overview, width, height, theme.sans);
    this.drawGrid(context, ticks, 6, height);
    for (const time of ticks.times) {
      const text = formatTick(time, ticks.step, view.end);
      if (view.x(time) + 5 + context.measureText(text).width < width) {
        write(context, theme.faint, text, view.x(time) + 5, AXIS_HEIGHT / 2 + 2);
      }
    }
    if (view.length < view.limit) {
      const scale = view.width / view.limit;
      fill(context, theme.link, view.left + view.start * scale, 0, Math.max(view.length * scale, 4), 3);
    }
    if (run.about.hasPath) {
      this.drawActivity(context);
      write(context, theme.faint, 'Critical path', 10, PATH_TOP + ROW_HEIGHT / 2);
      this.drawRow(context, run.path, this.highlightedPath, PATH_TOP,
        ({exec, isPipeline}) => isPipeline ? 'a pipeline' : exec.label);
      this.underline(context, run.path, PATH_TOP);
    }
    this.drawRange(context, height);
  }

  drawActivity(context) {
    const {view, theme, run} = this;
    const means = Array.from({length: view.width}, (_, i) => (
      run.activity.mean(view.time(view.left + i), view.time(view.left + i + 1))));
    const top = Math.max(1, Math.ceil(Math.max(...means) - 0.01));
    const bottom = AXIS_HEIGHT + GRAPH_HEIGHT;
    context.fillStyle = theme.active;
    means.forEach((mean, i) => {
      const height = mean / top * (GRAPH_HEIGHT - 4);
      context.fillRect(view.left + i, bottom - height, 1, height);
    });
    write(context, theme.faint, 'Active', 10, bottom - 29);
    write(context, theme.faint, `0 to ${formatCount(top)}`, 10, bottom - 13);
  }

  drawRange(context, height) {
    if (this.range) {
      const {start, end} = this.range;
      context.globalAlpha = 0.2;
      fill(context, this.theme.link, this.view.x(start), 0, (end - start) / this.view.nsPerPixel, height);
      context.globalAlpha = 1;
    }
  }

  /** Highlighted spans get a pass of their own, so that a dimmed neighbour never takes their pixel. */
  drawRow(context, spans, highlighted, y, caption) {
    context.globalAlpha = highlighted ? DIMMED : 1;
    this.drawBars(context, spans, y, caption);
    context.globalAlpha = 1;
    this.drawBars(context, highlighted || [], y, caption);
  }

  drawBars(context, spans, y, caption) {
    const slivers = new Slivers();
    this.view.eachVisible(spans, (span, x, width) => {
      if (width <= WIDEST_SLIVER) {
        slivers.add(this.colour(span.colour), x, width);
        return;
      }
      fill(context, this.colour(span.colour), x, y + 1, width - 1, ROW_HEIGHT - 1);
      if (width > 30) {
        const text = fitText(context, caption(span, width), width - 9);
        write(context, this.theme.text, text, x + 5, y + ROW_HEIGHT / 2);
      }
      if (span.fate && span.fate !== 'exec' && span.end <= this.view.end) {
        this.markCorner(context, span.fate, x + width - 1, y + 1, Math.min(width - 1, 8));
      }
    });
    slivers.fill(context, y + 1, ROW_HEIGHT - 1);
  }

  markCorner(context, fate, right, top, width) {
    context.fillStyle = fate === 'no end' ? this.theme.faint : this.theme.bad;
    context.beginPath();
    context.moveTo(right, top);
    context.lineTo(right, top + 8);
    context.lineTo(right - width, top);
    context.fill();
  }

  underline(context, spans, y) {
    const slivers = new Slivers();
    this.view.eachVisible(spans, (_, x, width) => slivers.add(this.theme.path, x, width));
    slivers.fill(context, y + ROW_HEIGHT - 3, 3);
  }

  drawLanes(width, ticks) {
    const {view, theme} = this;
    const {laneOfRow} = this.run;
    const {scrollTop, clientHeight: height} = this.scroller;
    const context = prepareCanvas(this.bars, width, Math.min(height, this.height), theme.sans);
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    const last = Math.min(Math.floor((scrollTop + height) / ROW_HEIGHT), laneOfRow.length - 1);
    const top = row => row * ROW_HEIGHT - Math.round(scrollTop);

    for (let row = first; row <= last; row++) {
      if (laneOfRow[row] % 2) {
        fill(context, theme.band, 0, top(row), width, ROW_HEIGHT);
      }
      if (row === first || laneOfRow[row] !== laneOfRow[row - 1]) {
        write(context, theme.faint, `Lane ${laneOfRow[row] + 1}`, 10, top(row) + ROW_HEIGHT / 2 + 1);
      }
    }
    this.drawGrid(context, ticks, 0, height);
    for (let row = first; row <= last; row++) {
      this.drawRow(context, this.rows.get(row), this.highlighted && (this.highlighted.get(row) || []), top(row),
        ({label, duration}, length) => length > 150 ? `${label}  ${formatDuration(duration)}` : label);
      this.underline(context, this.pathRows.get(row) || [], top(row));
    }
    view.eachVisible(this.selected ? [this.selected] : [], (exec, x, length) => {
      context.strokeStyle = theme.text;
      context.lineWidth = 2;
      context.strokeRect(x, top(exec.row) + 1, Math.max(length - 1, 1), ROW_HEIGHT - 1);
    });
    this.drawRange(context, height);
  }
}
