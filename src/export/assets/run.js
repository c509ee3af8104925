// A run as html_run.c wrote it, arranged for drawing. Times are nanoseconds from the log's first timestamp.
/* global Activity */
/* exported Run */
'use strict';

const PROGRAM_COLOURS = 9;

/** A column is left out where the log tells it of no exec. */
const cell = (column, index) => column ? column[index] : null;

function readExec(run, {execs: columns, texts}, i) {
  const text = column => column && column[i] !== null ? texts[column[i]] : null;
  const start = columns.start[i];
  return {
    run, index: i, id: columns.id[i], pid: cell(columns.pid, i), parent: null, children: null, position: 0,
    start, end: start + columns.duration[i], duration: columns.duration[i],
    self: cell(columns.self, i), cpu: cell(columns.cpu_ns, i), onPath: cell(columns.onPath, i),
    passes: Boolean(columns.passes[i]), isCut: Boolean(columns.isCut[i]),
    isFailed: Boolean(columns.isFailed[i]), isUnfinished: Boolean(columns.isUnfinished[i]),
    isTracer: Boolean(cell(columns.isTracer, i)),
    fate: text(columns.fate), program: text(columns.program), label: text(columns.label),
    path: text(columns.path), command: columns.command[i],
    lane: columns.lane[i], row: columns.depth[i], colour: 'other', searchText: null,
  };
}

class Run {
  constructor(data) {
    this.data = data;
    this.about = data.about;
    this.stacks = new Map(data.stacks);
    this.groupings = new Map(data.groupings.map(grouping => [grouping.key, grouping]));
    this.activity = new Activity(data.activity);
    this.stretches = this.activity.stretches(this.about);

    this.execs = data.execs.command.map((_, i) => readExec(this, data, i));
    this.byId = [];
    for (const exec of this.execs) {
      this.byId[exec.id] = exec;
    }
    this.linkFamilies();
    this.isPartial = this.execs.length < this.about.execCount;
    this.end = this.execs.reduce((latest, exec) => Math.max(latest, exec.end), Math.max(this.about.end, 1));
    this.assignRows();
    this.assignColours();
    this.readPath(data);
  }

  /** Null if there is no such exec on the page. */
  exec(id) {
    return this.byId[id] || null;
  }

  /** The value in a column that only the details need. */
  number(name, exec) {
    return cell(this.data.execs[name], exec.index);
  }

  text(name, exec) {
    const index = this.number(name, exec);
    return index === null ? null : this.data.texts[index];
  }

  /** Where a script started the exec, or null. */
  script(exec) {
    return this.data.scripts[this.number('script', exec)] || null;
  }

  siblings(exec) {
    return exec.parent ? exec.parent.children : this.roots;
  }

  linkFamilies() {
    this.roots = [];
    for (const exec of this.execs) {
      exec.parent = this.exec(this.number('parent', exec));
      if (exec.parent && !exec.parent.children) {
        exec.parent.children = [];
      }
      exec.position = this.siblings(exec).push(exec) - 1;
    }
  }

  /** A lane has a row for each level of nesting. Until now, an exec's `row` is its level. */
  assignRows() {
    const depths = [];
    for (const exec of this.execs) {
      depths[exec.lane] = Math.max(depths[exec.lane] || 0, exec.row + 1);
    }
    const firstRows = [];
    this.laneOfRow = [];
    depths.forEach((depth, lane) => {
      firstRows[lane] = this.laneOfRow.length;
      this.laneOfRow.push(...new Array(depth).fill(lane));
    });
    for (const exec of this.execs) {
      exec.row += firstRows[exec.lane];
    }
  }

  /** The programs with the most time get a colour of their own. A colour is a variable in theme.css. */
  assignColours() {
    const totals = new Map();
    for (const {program, self, duration} of this.execs) {
      totals.set(program, (totals.get(program) || 0) + (self === null ? duration : self));
    }
    const ranked = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a)).slice(0, PROGRAM_COLOURS);
    const colours = new Map(ranked.map((program, rank) => [program, `program-${rank + 1}`]));
    for (const exec of this.execs) {
      exec.colour = colours.get(exec.program) || 'other';
    }
  }

  /** A segment is charged to its `stages` if it is a pipeline's, else to its `exec`, which may be null. */
  readPath({path, pipelines}) {
    const stageLists = pipelines.map(ids => ids.map(id => this.exec(id)));
    const {ofSegment} = this.groupNames('label');
    this.path = Array.from({length: path.length / 4}, (_, index) => {
      const [start, length, id, pipeline] = path.slice(4 * index, 4 * index + 4);
      const exec = this.exec(id);
      const segment = {index, start, end: start + length, exec, stages: stageLists[pipeline] || null,
        label: '', colour: exec ? exec.colour : 'grid'};
      segment.label = ofSegment(segment);
      return segment;
    });
  }

  hasColumn(name) {
    return name in this.data.execs;
  }

  hasGrouping(key) {
    return this.groupings.has(key);
  }

  /** Functions that name the group of an exec, and the group that a segment is charged to. */
  groupNames(key) {
    const {execs, segments} = this.groupings.get(key);
    const {texts} = this.data;
    return {ofExec: exec => texts[execs[exec.index]], ofSegment: segment => texts[segments[segment.index]]};
  }

  /** Without the folder in which the run began, if it lies inside that. */
  shorten(path) {
    const {home} = this.about;
    return home.length > 1 && path.startsWith(`${home}/`) ? path.slice(home.length + 1) : path;
  }

  /** The critical path with neighbours of one phase joined. */
  phases() {
    if (!this.hasGrouping('phase')) {
      return [];
    }
    const {ofSegment} = this.groupNames('phase');
    const spans = [];
    for (const segment of this.path) {
      const [last, label] = [spans[spans.length - 1], ofSegment(segment)];
      if (last && last.label === label && last.end === segment.start) {
        last.end = segment.end;
      } else {
        spans.push({start: segment.start, end: segment.end, label, colour: 'phase'});
      }
    }
    return spans;
  }
}
