// How many processes were active over time, and the stretches in which only one was.
/* global bisect */
/* exported Activity */
'use strict';

// As parts of the run: the shortest stretch worth showing, and the longest overlap that does not end one.
const SHORTEST_STRETCH = 1 / 100;
const LONGEST_INTERRUPTION = 1 / 500;
// As a part of a stretch: how much of it must be spent with one process.
const MIN_ALONE = 0.9;

class Activity {
  /** `pairs` holds for each change the time since the last one, and the new count. */
  constructor(pairs) {
    [this.times, this.counts, this.areas] = [0, 1, 2].map(() => new Float64Array(pairs.length / 2));
    this.peak = 0;
    for (let i = 0, time = 0, area = 0, count = 0; i < this.times.length; i++) {
      this.times[i] = time += pairs[2 * i];
      this.areas[i] = area += pairs[2 * i] * count;
      this.counts[i] = count = pairs[2 * i + 1];
      this.peak = Math.max(this.peak, count);
    }
  }

  areaUntil(time) {
    const i = bisect(this.times.length, k => this.times[k] > time) - 1;
    return i < 0 ? 0 : this.areas[i] + this.counts[i] * (time - this.times[i]);
  }

  mean(start, end) {
    return end > start ? (this.areaUntil(end) - this.areaUntil(start)) / (end - start) : 0;
  }

  /** Spans inside `whole`, in order. Each has `alone`, the time in it with exactly one process. */
  stretches(whole) {
    const length = whole.end - whole.start;
    const found = [];
    let last = null;
    for (let i = 0; i + 1 < this.times.length; i++) {
      const [start, end] = [Math.max(this.times[i], whole.start), Math.min(this.times[i + 1], whole.end)];
      if (this.counts[i] !== 1 || end <= start) {
        continue;
      }
      if (last && start - last.end <= length * LONGEST_INTERRUPTION &&
          last.alone + end - start >= (end - last.start) * MIN_ALONE) {
        last.alone += end - start;
        last.end = end;
      } else {
        found.push(last = {start, end, alone: end - start, colour: 'alone'});
      }
    }
    return found.filter(stretch => stretch.alone >= length * SHORTEST_STRETCH);
  }
}
