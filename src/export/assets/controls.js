// Ties the keys, the buttons and the theme to what they do.
/* global byId, listenForGestures */
/* exported listenForControls */
'use strict';

const ZOOM_STEP = 1.6;
const PAN_STEP = 120;

function showHelp() {
  byId('help').showModal();
  byId('help').scrollTop = 0;
}

/** Each hands the keys back to the timeline, and keeps the search. */
function searchKeys(page, shiftKey) {
  const leave = () => page.focusTimeline();
  const step = direction => () => {
    page.step(direction);
    leave();
  };
  return {Enter: step(shiftKey ? -1 : 1), ArrowDown: step(1), ArrowUp: step(-1), Escape: leave};
}

function timelineKeys(page, shiftKey) {
  const {selected, lastSelected, run} = page.activeChart;
  const start = (page.selected && lastSelected) || run.execs[0];
  const move = choose => () => page.goTo(selected ? choose() : start, 'arrows');
  const sibling = step => move(() => selected.run.siblings(selected)[selected.position + step]);
  return {
    ArrowLeft: sibling(-1),
    ArrowRight: sibling(1),
    ArrowUp: move(() => selected.parent),
    ArrowDown: move(() => selected.children && selected.children[0]),
    Enter: () => page.query ? page.step(shiftKey ? -1 : 1) : page.frameSelection(),
  };
}

function generalKeys(page, shiftKey) {
  const zoomIn = () => page.zoom(ZOOM_STEP);
  const zoomOut = () => page.zoom(1 / ZOOM_STEP);
  return {
    '+': zoomIn, '=': zoomIn, 'w': zoomIn, '-': zoomOut, 's': zoomOut,
    'a': () => page.view.pan(-PAN_STEP),
    'd': () => page.view.pan(PAN_STEP),
    'z': () => page.frameSelection(),
    '0': () => page.view.fit(),
    'n': () => page.step(shiftKey ? -1 : 1),
    'f': () => page.stepThroughFailures(shiftKey ? -1 : 1),
    'o': () => page.goToOtherRun(),
    'c': () => page.copy(),
    '/': () => byId('search').select(),
    '?': showHelp,
    'escape': () => page.clear(),
  };
}

/** What a key does where it was pressed, or nothing if it is the browser's. */
function actionFor(page, {key, shiftKey, ctrlKey, metaKey, altKey, isComposing, target}) {
  if (ctrlKey || metaKey || altKey || isComposing || byId('help').open) {
    return null;
  }
  if (target === byId('search')) {
    return searchKeys(page, shiftKey)[key];
  }
  // Buttons keep Enter, and a card that scrolls keeps the arrows.
  const isOnTimeline = target === document.body || target.matches('.lanes') ||
    (key !== 'Enter' && target.matches('button, input'));
  return (isOnTimeline && timelineKeys(page, shiftKey)[key]) || generalKeys(page, shiftKey)[key.toLowerCase()];
}

function listenForTheme(page) {
  const setDark = isDark => {
    document.documentElement.classList.toggle('dark', isDark);
    byId('theme').textContent = isDark ? 'Light' : 'Dark';
    page.charts.forEach(chart => chart.changeTheme());
  };
  const scheme = matchMedia('(prefers-color-scheme: dark)');
  scheme.addEventListener('change', () => setDark(scheme.matches));
  byId('theme').addEventListener('click', () => setDark(!document.documentElement.classList.contains('dark')));
  setDark(scheme.matches);
}

function listenForControls(page) {
  for (const chart of page.charts) {
    for (const canvas of [chart.bars, chart.overview.canvas]) {
      listenForGestures(chart, canvas, item => page.chooseItem(item));
    }
  }
  const clicks = {
    'zoom-in': () => page.zoom(ZOOM_STEP),
    'zoom-out': () => page.zoom(1 / ZOOM_STEP),
    'fit': () => page.view.fit(),
    'previous': () => page.step(-1),
    'next': () => page.step(1),
    'unpick': () => page.unpick(),
    'copy': () => page.copy(),
    'help-button': showHelp,
    'path-only': () => page.updateMatches(),
  };
  for (const [id, action] of Object.entries(clicks)) {
    byId(id).addEventListener('click', action);
  }
  byId('search').addEventListener('input', () => page.search());
  document.addEventListener('keydown', event => {
    const action = actionFor(page, event);
    if (action) {
      event.preventDefault();
      action();
    }
  });
  listenForTheme(page);
}
