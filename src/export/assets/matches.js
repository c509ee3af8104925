// The execs that are picked out, by a search or otherwise: their count and time, and stepping through them.
/* global byId, element, formatCount, formatTime, greatest, plural */
/* exported Matches */
'use strict';

class Matches {
  /** `execs` is null while nothing is picked out. Stepping takes the longest first, unless `isOrdered`. */
  constructor({execs, title = '', isOrdered = false, hasTime = false, missing = 0}) {
    this.missing = missing; // how many more there are, which are not on the page
    this.execs = execs;
    this.set = execs && new Set(execs);
    this.title = title;
    this.isOrdered = isOrdered;
    const [first] = execs || [];
    const canSum = first && !hasTime &&
      execs.every(exec => exec.self !== null && exec.run === first.run);
    const self = canSum && execs.reduce((sum, exec) => sum + exec.self, 0);
    this.time = canSum ? `, ${formatTime(self, execs.some(exec => exec.isUnfinished))} of self time` : '';
  }

  longest() {
    return greatest(this.execs, exec => exec.duration);
  }

  /** -1 if the exec, which may be null, is not among them. */
  placeOf(exec) {
    if (!this.isOrdered) {
      this.execs = [...this.execs].sort((a, b) => b.duration - a.duration);
      this.isOrdered = true;
    }
    return this.execs.indexOf(exec);
  }

  /** The one that is `step` places from `exec`, or the first or last if `exec` is none of them; or null. */
  next(exec, step) {
    const count = this.execs ? this.execs.length : 0;
    if (!count) {
      return null;
    }
    const place = this.placeOf(exec);
    return this.execs[place < 0 ? (step > 0 ? 0 : count - 1) : (place + step + count) % count];
  }

  /** `current` is the exec that stepping has reached, or null. */
  show(current) {
    const {execs} = this;
    byId('stepper').hidden = !execs;
    if (!execs) {
      byId('matches').replaceChildren();
      return;
    }
    const place = current && this.set.has(current) ? `${formatCount(this.placeOf(current) + 1)} of ` : '';
    const missing = this.missing ? `, and ${formatCount(this.missing)} not on this page` : '';
    byId('matches').replaceChildren(place + plural(execs.length, 'exec') + this.time + missing,
      ...this.title ? [' · ', element('b', '', this.title)] : []);
  }
}
