// Finds execs by words or by a pattern.
/* exported search */
'use strict';

const WILDCARD = /[*?]|\[.+\]/;
const GLOB_PART = /\*\*+\/?|[*?]|\[[!^]?[^\]]+\]|./g;
const GLOB_MEANINGS = new Map([['*', '[^\\s/]*'], ['?', '[^\\s/]']]);

function compile(source) {
  try {
    return new RegExp(source, 'im');
  } catch (error) {
    return null;
  }
}

function translateGlobPart(part) {
  if (part.startsWith('**')) {
    return part.endsWith('/') ? '(?:\\S*/)?' : '\\S*';
  }
  return GLOB_MEANINGS.get(part) ||
    (part.length > 1 ? part.replace('[!', '[^') : part.replace(/[\\^$.+()[\]{}|]/, '\\$&'));
}

/** As in a shell, a glob matches whole names, and only `**` matches a slash. Null if the word is no glob. */
function globOf(word) {
  const source = word.replace(GLOB_PART, translateGlobPart);
  return WILDCARD.test(word) ? compile(`(?:^|[\\s/='",:(])${source}(?![^\\s/'",:;)])`) : null;
}

/** `xx*.c` is a valid regular expression too, but as one it would match `x.c`. Null if it reads as a glob. */
function regexOf(query) {
  const hasGlobStar = /(^|[^.\])])\*/.test(query);
  const hasRegexSyntax = /[\\$(){}|]|(^|[^[])\^/.test(query) || (/\.\*|\+/.test(query) && !hasGlobStar);
  return hasRegexSyntax ? compile(query) : null;
}

/**
 * Those whose label, path, command or pid matches `query` as a regular expression, or has each of its words as
 * a glob or as it stands, so that `g++` and `main(` need no escapes. Case does not count.
 */
function search(execs, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean).map(word => ({word, glob: globOf(word)}));
  const regex = regexOf(query);
  return execs.filter(exec => {
    if (exec.searchText === null) {
      exec.searchText = [exec.label, exec.path, exec.command, exec.pid].join('\n').toLowerCase();
    }
    const text = exec.searchText;
    return words.every(({word, glob}) => text.includes(word) || (glob !== null && glob.test(text))) ||
      (regex !== null && regex.test(text));
  });
}
