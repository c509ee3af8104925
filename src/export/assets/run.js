// A run as html_run.c wrote it, arranged for drawing. Times are nanoseconds from the log's first timestamp.
/* global Activity, groupBy */
/* exported Run */
'use strict';

const PROGRAM_COLOURS = 9;

/** Unknown cells at the end of a row are left out. */
const cell = (row, place) => place < row.length ? row[place] : null;
const textAt = (texts, number) => number === null ? null : texts[number];
const byNumber = list => new Map(list.map(item => [item.number, item]));

/** `at` has the place in a row of each column. */
function readExec(run, at, row, index) {
  const {commands, flags, labels, texts} = run.data;
  const [start, duration, bits] = [row[at.start], row[at.duration], row[at.flags]];
  const [label, program] = labels[row[at.label]];
  const has = flag => Boolean(bits & flag.bit);
  return {
    run, index, id: row[at.id], pid: row[at.pid], parent: null, children: null, position: 0,
    start, end: start + duration, duration, self: row[at.self_ns], cpu: cell(row, at.cpu_ns),
    onPath: row[at.onPath], passes: has(flags.passes), isCut: has(flags.isCut), isFailed: has(flags.isFailed),
    isUnfinished: has(flags.isUnfinished), isTracer: has(flags.isTracer), isUntraced: has(flags.isUntraced),
    fate: textAt(texts, cell(row, at.fate)), program, label,
    path: textAt(texts, cell(row, at.path)), command: commands[index],
    lane: row[at.lane], row: row[at.depth], colour: 'other', searchText: null,
  };
}

/** Gives functions that name the group of an exec, and the group that a segment is charged to. */
function readGrouping({execs, exceptions, names}) {
  const byStart = new Map();
  for (let i = 0; i < exceptions.length; i += 2) {
    byStart.set(exceptions[i], names[exceptions[i + 1]]);
  }
  const ofExec = exec => names[execs[exec.index]];
  const ofSegment = ({exec, stages, start}) => (
    (stages || !exec) && byStart.has(start) ? byStart.get(start) : exec ? ofExec(exec) : '');
  return {ofExec, ofSegment};
}

class Run {
  constructor(data, divisors) {
    this.divisors = divisors; // thresholds, as parts of the elapsed time
    this.data = data;
    this.about = data.about;
    this.places = Object.fromEntries(data.columns.map((name, place) => [name, place]));
    this.stacks = byNumber(data.stacks);
    this.contexts = byNumber(data.contexts);
    this.groupings = new Map(data.groupings.map(grouping => [grouping.key, readGrouping(grouping)]));
    this.activity = new Activity(data.activity);
    this.stretches = this.activity.stretches(this.about);

    this.execs = data.execs.map((row, index) => readExec(this, this.places, row, index));
    this.byId = [];
    for (const exec of this.execs) {
      this.byId[exec.id] = exec;
    }
    this.linkFamilies();
    // The commands that could not be started, by the exec that tried.
    this.unstarted = groupBy(data.unstarted.map(([id, ns, status]) => ({exec: this.exec(id), ns, status})),
      ({exec}) => exec);
    this.isPartial = this.execs.length < this.about.execCount;
    this.end = this.execs.reduce((latest, exec) => Math.max(latest, exec.end), Math.max(this.about.end, 1));
    this.assignRows();
    this.assignColours();
    this.readPath(data);
  }

  /** Null if there is no such exec on the page. */
  exec(id) {
    return (id !== null && this.byId[id]) || null;
  }

  /** The value in a column that only the details need. */
  number(name, exec) {
    return cell(this.data.execs[exec.index], this.places[name]);
  }

  text(name, exec) {
    return textAt(this.data.texts, this.number(name, exec));
  }

  /** As much as is known of its `cwd`, `package` and `hook`, and of the script that started it. */
  context(exec) {
    return this.contexts.get(this.number('context', exec)) || {};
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
    this.path = [];
    for (let i = 0, start = this.about.start; i < path.length; start += path[i], i += 3) {
      const [exec, pipeline] = [this.exec(path[i + 1]), path[i + 2]];
      if (exec || path[i + 1] === null) {
        const segment = {start, end: start + path[i], exec, stages: pipeline < 0 ? null : stageLists[pipeline],
          label: '', colour: exec ? exec.colour : 'grid'};
        segment.label = ofSegment(segment);
        this.path.push(segment);
      }
    }
  }

  /** Whether any exec has a value in this column. */
  hasColumn(name) {
    return this.execs.some(exec => this.number(name, exec) !== null);
  }

  hasGrouping(key) {
    return this.groupings.has(key);
  }

  groupNames(key) {
    return this.groupings.get(key);
  }

  /** Without the folder in which the run began, if it lies inside that. */
  shorten(path) {
    const {home} = this.about;
    return home.length > 1 && path.startsWith(`${home}/`) ? path.slice(home.length + 1) : path;
  }

  /** The critical path with neighbours of one phase joined; empty where that would add little to the path. */
  phases() {
    if (!this.hasGrouping('phase')) {
      return [];
    }
    const {ofSegment} = this.groupNames('phase');
    const spans = [];
    for (const segment of this.path) {
      const [last, label] = [spans[spans.length - 1], ofSegment(segment)];
      if (!last || last.label !== label || last.end !== segment.start) {
        spans.push({start: segment.start, end: 0, label, colour: 'phase', inOtherSteps: 0});
      }
      const span = spans[spans.length - 1];
      span.end = segment.end;
      span.inOtherSteps += label === segment.label ? 0 : segment.end - segment.start;
    }
    const elapsed = this.about.end - this.about.start;
    const long = spans.filter(({start, end}) => end - start >= elapsed / this.divisors.phase);
    const inOtherSteps = long.reduce((sum, span) => sum + span.inOtherSteps, 0);
    return inOtherSteps >= elapsed / this.divisors.phaseDepth ? spans : [];
  }
}
