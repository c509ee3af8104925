// Numbers as people read them, and elements that hold nothing but text.
/* exported byId, chip, definitions, element, link, pathText, plural, tag */
/* exported formatChange, formatCount, formatDuration, formatField, formatShare, formatTick, formatTime */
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

function link(text, onClick) {
  const button = element('button', 'link', text);
  button.type = 'button';
  button.addEventListener('click', onClick);
  return button;
}

/** Where there is no room, the start is cut, since paths differ at their ends. */
const pathText = text => element('span', 'path', element('bdi', '', text));
const tag = (text, className) => element('span', `tag ${className}`, text);

/** A square in the colour of an exec's bar. */
function chip(colour) {
  const made = element('span', 'chip');
  made.style.background = `var(--${colour})`;
  return made;
}

/** Pairs whose value is null are left out. */
function definitions(pairs) {
  return pairs.filter(([, value]) => value !== null)
    .map(([name, value]) => element('div', '', element('dt', '', name), element('dd', '', value)));
}

const formatCount = count => count.toLocaleString('en-US');
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

function formatMinutes(seconds) {
  const [large, small] = seconds < 3599.5 ? ['m', 's'] : ['h', 'm'];
  const count = Math.round(large === 'm' ? seconds : seconds / 60);
  return `${Math.floor(count / 60)}${large}${String(count % 60).padStart(2, '0')}${small}`;
}

/** About three significant digits; "?" for what the log does not record. */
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

/** For a time that may be only a lower bound, as those of an unfinished exec are. */
const formatTime = (ns, isLowerBound) => (isLowerBound && ns !== null ? '≥' : '') + formatDuration(ns);

function formatChange(ns) {
  return ns ? (ns > 0 ? '+' : '−') + formatDuration(Math.abs(ns)) : formatDuration(ns);
}

function formatShare(part, whole) {
  const percent = whole ? 100 * part / whole : 0;
  return percent > 0 && percent < 0.5 ? '<1%' : `${Math.round(percent)}%`;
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
  const megabytes = bytes / 1e6;
  const decimals = megabytes < 9.95 ? 1 : 0;
  return megabytes < 999.5 ? `${megabytes.toFixed(decimals)}MB` : `${(bytes / 1e9).toFixed(1)}GB`;
}

function formatField(unit, value) {
  return {ns: formatDuration, bytes: formatBytes, number: formatCount}[unit](value);
}
