// Numbers as people read them, and elements that hold nothing but text.
/* exported byId, element, formatBytes, formatCount, formatDuration, formatTick, plural */
'use strict';

const byId = id => document.getElementById(id);

/** Strings among `children` become text, so nothing from a log is ever parsed as markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) {
    made.className = className;
  }
  made.append(...children);
  return made;
}

const formatCount = count => count.toLocaleString('en-US');
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

function formatMinutes(seconds) {
  const [large, small] = seconds < 3599.5 ? ['m', 's'] : ['h', 'm'];
  const count = Math.round(large === 'm' ? seconds : seconds / 60);
  return `${Math.floor(count / 60)}${large}${String(count % 60).padStart(2, '0')}${small}`;
}

/** About three significant digits; "?" for what the log does not tell. */
function formatDuration(ns) {
  if (ns === null) {
    return '?';
  }
  if (ns < 999.5e3) {
    return ns === 0 ? '0' : ns < 999.5 ? `${Math.round(ns)}ns` : `${Math.round(ns / 1e3)}µs`;
  }
  if (ns < 999.5e6) {
    return `${(ns / 1e6).toPrecision(3)}ms`;
  }
  return ns < 59.95e9 ? `${(ns / 1e9).toPrecision(3)}s` : formatMinutes(ns / 1e9);
}

/** A time on an axis whose ticks are `step` apart and end at `last`: all in one unit, and all different. */
function formatTick(ns, step, last) {
  if (ns === 0) {
    return '0';
  }
  if (step >= 60e9 || (step >= 1e9 && ns >= 60e9 && last < 3600e9)) {
    return formatMinutes(ns / 1e9);
  }
  const [size, unit] = last >= 1e9 ? [1e9, 's'] : last >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];
  return (ns / size).toFixed(Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9))) + unit;
}

function formatBytes(bytes) {
  const mebibytes = bytes / 2 ** 20;
  return mebibytes < 1024 ? `${mebibytes.toFixed(1)} MiB` : `${(mebibytes / 1024).toFixed(2)} GiB`;
}
