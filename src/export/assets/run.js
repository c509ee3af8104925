// The run that html.c wrote, arranged for drawing. Times are nanoseconds from the log's first timestamp.
/* exported Run, bisect */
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

function readExec([id, parent, pid, start, duration, self, cpu, maxRss, onPath, passes, lane, depth, isCut,
  launch, replacement, fate, program, label, path, command]) {
  return {id, parent, pid, start, end: start + duration, duration, self, cpu, maxRss, onPath, passes, lane,
    depth, isCut, launch, replacement, fate, program, label, path, command,
    row: 0, colour: 0, children: null, position: 0, searchText: null};
}

/** How many processes were active over time. */
class Activity {
  constructor(pairs) {
    this.times = pairs.filter((_, i) => i % 2 === 0);
    this.counts = pairs.filter((_, i) => i % 2 === 1);
    this.peak = this.counts.reduce((a, b) => Math.max(a, b), 0);
    this.areas = new Float64Array(this.times.length);
    for (let i = 1; i < this.times.length; i++) {
      this.areas[i] = this.areas[i - 1] + this.counts[i - 1] * (this.times[i] - this.times[i - 1]);
    }
  }

  areaUntil(time) {
    const i = bisect(this.times.length, k => this.times[k] > time) - 1;
    return i < 0 ? 0 : this.areas[i] + this.counts[i] * (time - this.times[i]);
  }

  mean(start, end) {
    return end > start ? (this.areaUntil(end) - this.areaUntil(start)) / (end - start) : 0;
  }
}

class Run {
  constructor(data) {
    this.about = data.about;
    this.blame = data.blame;
    this.stacks = new Map(data.stacks);
    this.activity = new Activity(data.activity);

    const byIndex = data.execs.map(fields => fields && readExec(fields));
    this.execs = byIndex.filter(Boolean);
    this.roots = [];
    for (const exec of this.execs) {
      exec.parent = exec.parent === null ? null : byIndex[exec.parent];
      if (exec.parent && !exec.parent.children) {
        exec.parent.children = [];
      }
      exec.position = this.siblings(exec).push(exec) - 1;
    }
    this.end = this.execs.reduce((latest, exec) => Math.max(latest, exec.end), Math.max(this.about.end, 1));

    this.assignRows();
    this.assignColours();
    this.path = data.path.map(([start, duration, index, isPipeline]) => {
      const exec = byIndex[index];
      return {start, end: start + duration, exec, row: exec.row, colour: exec.colour, isPipeline};
    });
  }

  siblings(exec) {
    return exec.parent ? exec.parent.children : this.roots;
  }

  /** A lane has a row for each level of nesting. */
  assignRows() {
    const depths = [];
    for (const exec of this.execs) {
      depths[exec.lane] = Math.max(depths[exec.lane] || 0, exec.depth + 1);
    }
    const firstRows = [];
    this.laneOfRow = [];
    depths.forEach((depth, lane) => {
      firstRows[lane] = this.laneOfRow.length;
      this.laneOfRow.push(...new Array(depth).fill(lane));
    });
    for (const exec of this.execs) {
      exec.row = firstRows[exec.lane] + exec.depth;
    }
  }

  /** Programs are numbered by their time, so that those that matter get a colour of their own. */
  assignColours() {
    const totals = new Map();
    for (const {program, self, duration} of this.execs) {
      totals.set(program, (totals.get(program) || 0) + (self === null ? duration : self));
    }
    const ranked = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a));
    const ranks = new Map(ranked.map((program, rank) => [program, rank]));
    for (const exec of this.execs) {
      exec.colour = ranks.get(exec.program);
    }
  }

  /** Execs whose label, path, command or pid has every word of `query`, in any case. */
  search(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    return this.execs.filter(exec => {
      if (exec.searchText === null) {
        exec.searchText = [exec.label, exec.path, exec.command, exec.pid].join(' ').toLowerCase();
      }
      return words.every(word => exec.searchText.includes(word));
    });
  }

  execsOfBlameRow({kind, key}) {
    if (kind === 'label') {
      return this.execs.filter(exec => exec.label === key);
    }
    const listed = new Set(this.blame.filter(row => row.kind === 'label').map(row => row.key));
    return this.execs.filter(exec => exec.program === key && !listed.has(exec.label));
  }
}
