// Finds execs by words or by a pattern.
/* exported search */
'use strict';

const PATTERN_CHARACTERS = /[\\^$*+?()[\]{}|]/;

/** A regular expression, or failing that a glob such as `*.c`; null for plain words. */
function patternOf(query) {
  if (!PATTERN_CHARACTERS.test(query)) {
    return null;
  }
  try {
    return new RegExp(query, 'im');
  } catch (error) {
    const parts = query.split('*').map(part => part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
    return parts.length > 1 ? new RegExp(`${parts.filter(Boolean).join('.*')}(?!\\w)`, 'i') : null;
  }
}

/**
 * Those whose label, path, command or pid matches `query` as a pattern, or that have all its words as they
 * stand, so that `g++` and `main(` need no escapes. Case does not count.
 */
function search(execs, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const pattern = patternOf(query);
  return execs.filter(exec => {
    if (exec.searchText === null) {
      exec.searchText = [exec.label, exec.path, exec.command, exec.pid].join('\n').toLowerCase();
    }
    const text = exec.searchText;
    return words.every(word => text.includes(word)) || (pattern !== null && pattern.test(text));
  });
}
