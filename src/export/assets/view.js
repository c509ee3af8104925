// The stretch of time on screen.
/* global bisect */
/* exported View */
'use strict';

const SHORTEST_VIEW = 1000;
const MIN_REVEALED_WIDTH = 6;
const TICK_SPACING = 100;
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map(seconds => seconds * 1e9);

/** The answer is mostly near `from`, so this looks there first. */
function firstEndingAfter(spans, time, from) {
  let reach = 0;
  while (from + reach < spans.length && spans[from + reach].end <= time) {
    reach = 2 * reach + 1;
  }
  const limit = Math.min(from + reach, spans.length);
  return reach < 2 ? limit : bisect(limit, k => spans[k].end > time, from);
}

class View {
  /** Calls onChange(isGradual) after each move. A gradual one is a small step, such as a turn of the wheel. */
  constructor(limit, onChange) {
    this.limit = Math.max(limit, SHORTEST_VIEW);
    this.onChange = onChange;
    this.start = 0;
    this.length = this.limit;
    this.left = 0; // where `start` is drawn, in pixels
    this.width = 1;
  }

  get end() {
    return this.start + this.length;
  }

  get isWhole() {
    return this.length >= this.limit;
  }

  get nsPerPixel() {
    return this.length / this.width;
  }

  x(time) {
    return this.left + (time - this.start) / this.nsPerPixel;
  }

  time(x) {
    return this.start + (x - this.left) * this.nsPerPixel;
  }

  clampLength(length) {
    // Far into a long run, a double no longer resolves nanoseconds.
    return Math.min(Math.max(length, SHORTEST_VIEW, this.limit * 1e-12), this.limit);
  }

  show(start, length, isGradual = false) {
    this.length = this.clampLength(length);
    this.start = Math.min(Math.max(start + (length - this.length) / 2, 0), this.limit - this.length);
    this.onChange(isGradual);
  }

  fit() {
    this.show(0, this.limit);
  }

  frame(span, margin = 0.05) {
    const length = span.end - span.start;
    this.show(span.start - length * margin, length * (1 + 2 * margin));
  }

  /** Moves as little as it takes for the span to be seen. */
  reveal(span) {
    if (span.end - span.start < MIN_REVEALED_WIDTH * this.nsPerPixel) {
      this.frame(span, 10);
    } else {
      this.panTo(span);
    }
  }

  panTo(span) {
    if (span.end <= this.start || span.start >= this.end) {
      this.show(span.start - this.length / 4, this.length);
    }
  }

  zoom(factor, around = this.start + this.length / 2) {
    const length = this.clampLength(this.length / factor);
    this.show(around - (around - this.start) * length / this.length, length, true);
  }

  pan(pixels) {
    this.show(this.start + pixels * this.nsPerPixel, this.length, true);
  }

  ticks() {
    const least = TICK_SPACING * this.nsPerPixel;
    const unit = least > 3600e9 ? 3600e9 : 1;
    const power = unit * 10 ** Math.floor(Math.log10(least / unit));
    const steps = least > 1e9 && unit === 1 ? CLOCK_STEPS : [1, 2, 5, 10].map(digit => digit * power);
    const step = steps.find(candidate => candidate >= least);
    const times = [];
    for (let i = Math.ceil(this.start / step); i * step <= this.end; i++) {
      times.push(i * step);
    }
    return {step, times};
  }

  /**
   * Calls visit(span, x, width) for the visible ones of `spans`, which are in order and do not overlap. Of
   * those that share a pixel it takes one, so a frame costs what the screen holds, not what the run does.
   */
  eachVisible(spans, visit) {
    const {start, end, left, width, nsPerPixel} = this;
    let i = bisect(spans.length, k => spans[k].end >= start);
    while (i < spans.length && spans[i].start <= end) {
      const from = Math.min(Math.floor(Math.max(spans[i].start - start, 0) / nsPerPixel), width - 1);
      const to = Math.max(Math.floor(Math.min((spans[i].end - start) / nsPerPixel, width)), from + 1);
      visit(spans[i], left + from, to - from);
      i = firstEndingAfter(spans, start + to * nsPerPixel, i + 1);
    }
  }

  /** The one of `spans` at `x`, or else one within a few pixels, or null. */
  find(spans, x) {
    const time = this.time(x);
    const next = bisect(spans.length, k => spans[k].end >= time);
    const distance = span => span ? Math.max(span.start - time, time - span.end, 0) : Infinity;
    const nearest = distance(spans[next]) <= distance(spans[next - 1]) ? spans[next] : spans[next - 1];
    return distance(nearest) <= 3 * this.nsPerPixel ? nearest : null;
  }
}
