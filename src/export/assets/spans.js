// Spans of time, which are anything with a `start` and an `end`, and searches in lists of them.
/* exported bisect, greatest, groupBy, hull, overlap, spansWithin, union */
'use strict';

/** The first index below `count` that passes `test`, which fails for all before it; else `count`. */
function bisect(count, test, from = 0) {
  let low = from;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

const overlap = (a, b) => Math.max(Math.min(a.end, b.end) - Math.max(a.start, b.start), 0);

/** Those that overlap `range`, of spans that are in order and do not overlap one another. */
function spansWithin(spans, range) {
  const first = bisect(spans.length, i => spans[i].end > range.start);
  return spans.slice(first, bisect(spans.length, i => spans[i].start >= range.end, first));
}

function hull(spans) {
  return {start: spans.reduce((earliest, span) => Math.min(earliest, span.start), Infinity),
    end: spans.reduce((latest, span) => Math.max(latest, span.end), 0)};
}

/** Joins those that overlap, of spans that are in order of start. */
function union(spans) {
  const joined = [];
  for (const {start, end} of spans) {
    const last = joined[joined.length - 1];
    if (last && start <= last.end) {
      last.end = Math.max(last.end, end);
    } else {
      joined.push({start, end});
    }
  }
  return joined;
}

/** The first item that measures most; null if there is none. */
function greatest(items, measure) {
  let [best, most] = [null, -Infinity];
  for (const item of items) {
    const value = measure(item);
    if (value > most) {
      [best, most] = [item, value];
    }
  }
  return best;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) {
      group.push(item);
    } else {
      groups.set(key, [item]);
    }
  }
  return groups;
}
