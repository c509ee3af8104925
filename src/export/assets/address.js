// Keeps the view in the address after "#", so that a link, a reload and the Back button all return to it.
/* exported Address, formatExactRange, formatRange, parseRange */
'use strict';

// Browsers refuse a page that rewrites its address on every frame.
const REWRITE_DELAY_MS = 350;

/** "1.25-3.5", in seconds, and no more exact than a thousandth of its length. */
function formatRange({start, end}) {
  const decimals = Math.min(Math.max(12 - Math.floor(Math.log10(end - start)), 0), 9);
  return [start, end].map(ns => (ns / 1e9).toFixed(decimals).replace(/\.0*$|(\.\d*?)0+$/, '$1')).join('-');
}

const formatExactRange = ({start, end}) => [start, end].map(ns => (ns / 1e9).toFixed(9)).join('-');

function parseRange(text) {
  const [start, end] = (text || '').split('-').map(seconds => Number(seconds) * 1e9);
  return Number.isFinite(start) && Number.isFinite(end) && end > start ? {start, end} : null;
}

class Address {
  /** describe() gives the state as an object of strings, and restore(state) takes one back. */
  constructor(describe, restore) {
    this.describe = describe;
    this.restore = restore;
    this.isRestoring = false;
    this.noted = null; // the gestures of the event in progress
    this.lastGesture = null;
    this.unwritten = null;
    this.timer = null;
    window.addEventListener('popstate', () => this.read());
  }

  read() {
    clearTimeout(this.timer);
    this.timer = this.unwritten = this.lastGesture = null;
    this.isRestoring = true;
    this.restore(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    this.isRestoring = false;
  }

  /**
   * Call after any change. All that one event changes is one step for the Back button, and so is a series of
   * events with the same `gesture`, such as the letters of a word.
   */
  note(gesture = null) {
    if (this.isRestoring) {
      return;
    }
    if (!this.noted) {
      this.noted = [];
      queueMicrotask(() => this.record());
    }
    this.noted.push(gesture);
  }

  record() {
    const gesture = this.noted.find(Boolean) || null;
    this.noted = null;
    const state = Object.entries(this.describe()).filter(([, value]) => value);
    const hash = `#${new URLSearchParams(state)}`;
    if (hash === (this.unwritten || location.hash)) {
      return;
    }
    if (gesture && gesture === this.lastGesture) {
      this.unwritten = hash;
      this.timer = this.timer || setTimeout(() => this.flush(), REWRITE_DELAY_MS);
    } else {
      this.flush();
      this.write('pushState', hash);
    }
    this.lastGesture = gesture;
  }

  flush() {
    clearTimeout(this.timer);
    if (this.unwritten) {
      this.write('replaceState', this.unwritten);
    }
    this.timer = this.unwritten = null;
  }

  write(method, hash) {
    try {
      history[method](null, '', hash);
    } catch (error) {
      // A sandboxed frame may have no history of its own. The page works without.
    }
  }
}
