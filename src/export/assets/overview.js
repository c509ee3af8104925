// The canvas above a run's lanes: the axis, the active processes, and strips for the stretches with one
// process, the phases and the critical path.
/* global Painter, ROW_HEIGHT, fill, formatCount, formatDuration, formatTick, prepareCanvas, write */
/* exported Overview */
'use strict';

const AXIS_HEIGHT = 24;
const GRAPH_HEIGHT = 36;
const STRIP_GAP = 2;

class Overview {
  /** A brief one has only the axis and the critical path. */
  constructor(run, view, canvas, isBrief) {
    this.run = run;
    this.view = view;
    this.canvas = canvas;
    this.graphHeight = run.about.hasPath && !isBrief ? GRAPH_HEIGHT : 0;
    this.strips = [
      {kind: 'stretch', names: ['One process', 'Alone'], spans: isBrief ? [] : run.stretches,
        caption: ({start, end}, width) => width > 50 ? formatDuration(end - start) : ''},
      {kind: 'phase', names: ['Phase', 'Phase'], spans: isBrief ? [] : run.phases(),
        caption: ({label}) => label},
      {kind: 'segment', names: ['Critical path', 'Path'], spans: run.path, caption: ({label}) => label},
    ].filter(strip => strip.spans.length);
    this.height = this.stripTop(this.strips.length) + STRIP_GAP;
    this.highlightedPath = null;
    this.highlightedSpans = [];
    canvas.style.height = `${this.height}px`;
  }

  stripTop(index) {
    return AXIS_HEIGHT + this.graphHeight + STRIP_GAP + index * (ROW_HEIGHT + STRIP_GAP);
  }

  /** `execs` is a set, or null, and `spans` is the time in which any of them ran. */
  highlight(execs, spans) {
    this.highlightedSpans = spans;
    this.highlightedPath = execs && this.run.path.filter(segment => execs.has(segment.exec));
  }

  /** What is drawn at a point: {segment, exec}, {phase}, {stretch}, {active}, or none of these. */
  itemAt(x, y) {
    const {view} = this;
    const strip = this.strips[Math.floor((y - this.stripTop(0)) / (ROW_HEIGHT + STRIP_GAP))];
    if (strip) {
      const span = view.find(strip.spans, x);
      return span ? {[strip.kind]: span, exec: span.exec} : {};
    }
    const isOnGraph = y >= AXIS_HEIGHT && y < AXIS_HEIGHT + this.graphHeight;
    return isOnGraph ? {active: this.run.activity.mean(view.time(x), view.time(x + 1))} : {};
  }

  draw({width, ticks, theme, range, isNarrow}) {
    const context = prepareCanvas(this.canvas, width, this.height, theme('sans'));
    const painter = new Painter(context, this.view, theme);
    painter.grid(ticks, 6, this.height);
    this.drawAxis(painter, ticks, width);
    if (this.graphHeight) {
      this.drawActivity(painter);
    }
    painter.markers(this.highlightedSpans, AXIS_HEIGHT + 2);
    this.strips.forEach(({kind, names, spans, caption}, i) => {
      const top = this.stripTop(i);
      painter.heading(names[Number(isNarrow)], top + ROW_HEIGHT / 2);
      painter.row(spans, kind === 'segment' ? this.highlightedPath : null, top, caption);
      painter.underline(kind === 'segment' ? spans : [], top);
    });
    painter.shade(range, this.height);
  }

  drawAxis({context, view, theme}, ticks, width) {
    for (const time of ticks.times) {
      const text = formatTick(time, ticks.step, view.end);
      if (view.x(time) + 5 + context.measureText(text).width < width) {
        write(context, theme('faint'), text, view.x(time) + 5, AXIS_HEIGHT / 2 + 2);
      }
    }
    if (!view.isWhole) {
      const scale = view.width / view.limit;
      fill(context, theme('link'), view.left + view.start * scale, 0, Math.max(view.length * scale, 4), 3);
    }
  }

  drawActivity(painter) {
    const {context, view, theme} = painter;
    const means = Array.from({length: view.width}, (_, i) => (
      this.run.activity.mean(view.time(view.left + i), view.time(view.left + i + 1))));
    const top = Math.max(1, Math.ceil(Math.max(...means) - 0.01));
    const bottom = AXIS_HEIGHT + GRAPH_HEIGHT;
    context.fillStyle = theme('active');
    means.forEach((mean, i) => {
      const height = mean / top * (GRAPH_HEIGHT - 4);
      context.fillRect(view.left + i, bottom - height, 1, height);
    });
    painter.heading('Active', bottom - 24);
    painter.heading(`0–${formatCount(top)}`, bottom - 9);
  }
}
