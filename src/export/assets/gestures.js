// The mouse, the wheel and touch on the two canvases.
/* global byId, element, formatDuration, formatShare, formatTime */
/* exported listenForGestures */
'use strict';

const DRAG_THRESHOLD = 4;

function describeExec(exec) {
  const [duration, self] = [exec.duration, exec.self].map(ns => formatTime(ns, exec.isUnfinished));
  const facts = [duration, `self ${self}`, exec.fate, exec.isTracer && 'mostly tracer'];
  const {site} = exec.run.context(exec);
  return [exec.label, facts.filter(Boolean).join(', '), exec.command.slice(0, 200),
    site && `started at ${site}`];
}

function describeItem({exec, segment, phase, stretch, active}) {
  if (segment) {
    const isLowerBound = Boolean(exec) && exec.isUnfinished && segment.end >= exec.end;
    return [segment.label, `${formatTime(segment.end - segment.start, isLowerBound)} on the critical path`];
  }
  if (phase) {
    return [phase.label, 'A phase. Click to pick out its execs, double-click to zoom.'];
  }
  if (stretch) {
    const length = stretch.end - stretch.start;
    return [`One process for ${formatShare(stretch.alone, length)} of these ${formatDuration(length)}`,
      'Click to zoom here and see what took the time.'];
  }
  if (exec) {
    return describeExec(exec).filter(Boolean);
  }
  return active === undefined ? [] : [`${Number(active.toFixed(1))} active`];
}

function showTooltip(lines, event) {
  const tooltip = byId('tooltip');
  tooltip.hidden = !lines.length;
  if (lines.length) {
    tooltip.replaceChildren(...lines.map((line, i) => element('div', i > 1 ? 'hint' : '', line)));
    const x = Math.min(event.clientX + 14, document.documentElement.clientWidth - tooltip.offsetWidth - 8);
    const fitsBelow = event.clientY + 18 + tooltip.offsetHeight < window.innerHeight;
    const y = fitsBelow ? event.clientY + 18 : event.clientY - 8 - tooltip.offsetHeight;
    tooltip.style.transform = `translate(${Math.max(x, 0)}px, ${y}px)`;
  }
}

function turnWheel(view, event, alwaysZooms) {
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    view.pan((event.deltaX || event.deltaY) * scale);
  } else if (event.ctrlKey || event.metaKey || alwaysZooms) {
    // A wheel sends a few large steps, and a pinch many small ones.
    const step = Math.max(-40, Math.min(event.deltaY * scale, 40));
    view.zoom(Math.exp(-step / 100), view.time(event.offsetX));
  } else {
    return;
  }
  event.preventDefault();
  showTooltip([]);
}

function continueDrag(chart, drag, event) {
  const {view} = chart;
  if (event.target === chart.bars) {
    view.pan(drag.last.clientX - event.clientX);
    chart.scroller.scrollTop += drag.last.clientY - event.clientY;
    showTooltip([]);
  } else {
    const [start, end] = [drag.x, event.offsetX].sort((a, b) => a - b)
      .map(x => Math.max(view.start, Math.min(view.time(x), view.end)));
    chart.range = {start, end};
    chart.invalidate();
    showTooltip([formatDuration(end - start)], event);
  }
  drag.last = event;
}

/** Calls choose(item) for a click, with what chart.itemAt() finds there. */
function listenForGestures(chart, canvas, choose) {
  const itemAt = event => chart.itemAt(canvas, event.offsetX, event.offsetY);
  let drag = null;
  const endDrag = () => {
    drag = chart.range = null;
    chart.invalidate();
    showTooltip([]);
  };

  canvas.addEventListener('pointerdown', event => {
    if (event.button === 0) {
      drag = {x: event.offsetX, y: event.offsetY, last: event, hasMoved: false};
      canvas.setPointerCapture(event.pointerId);
    }
  });
  canvas.addEventListener('pointermove', event => {
    if (!drag) {
      const item = itemAt(event);
      canvas.style.cursor = item.exec || item.phase || item.stretch ? 'pointer' : '';
      showTooltip(describeItem(item), event);
    } else if (drag.hasMoved || Math.hypot(event.offsetX - drag.x, event.offsetY - drag.y) > DRAG_THRESHOLD) {
      drag.hasMoved = true;
      continueDrag(chart, drag, event);
    }
  });
  canvas.addEventListener('pointerup', event => {
    if (chart.range) {
      chart.view.frame(chart.range, 0);
    } else if (drag && !drag.hasMoved) {
      choose(itemAt(event));
    }
    endDrag();
  });
  canvas.addEventListener('pointercancel', endDrag);
  canvas.addEventListener('pointerleave', () => showTooltip([]));
  canvas.addEventListener('dblclick', event => {
    const {exec, segment, phase, stretch} = itemAt(event);
    chart.view.frame(segment || exec || phase || stretch || {start: 0, end: chart.view.limit});
  });
  canvas.addEventListener('wheel', event => turnWheel(chart.view, event, canvas !== chart.bars),
    {passive: false});
}
