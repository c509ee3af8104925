// What `exectime predict` says of the run, and the files that a job got from other jobs.
/* global element, execLink, formatDuration, link, plural, timedItem */
/* exported describeInputs, describePrediction */
'use strict';

const MAX_INPUTS = 12;
const CURVE_TITLES = ['Jobs', '', 'Elapsed', 'Range'];

/** The bar is the estimate, and the line under it is the range. */
function describeCurvePoint(point, longest) {
  const {jobs, predicted_ns: ns, low_ns: low, high_ns: high, best_case: isBestCase} = point;
  const [bar, range] = [element('span', 'estimate'), element('span', 'range')];
  const percent = time => `${100 * time / longest}%`;
  bar.style.width = percent(ns);
  Object.assign(range.style, {left: percent(low), width: percent(high - low)});
  const item = element('li', '', element('small', '', jobs === null ? 'unlimited' : String(jobs)),
    element('span', 'track', bar, range), element('b', '', formatDuration(ns)),
    element('small', '', `${formatDuration(low)} to ${formatDuration(high)}`));
  item.title = isBestCase ? 'A best case, since fewer jobs were recorded' : '';
  return item;
}

function describePrediction(run, page) {
  const {conclusion, basis, warnings, curve, chain} = run.data.prediction;
  const longest = Math.max(1, ...curve.map(point => point.high_ns));
  const steps = chain.map(({exec, label, ns}) =>
    timedItem(formatDuration(ns), execLink(run.exec(exec), label, page)));
  const chainHeading = element('p', 'chain-title',
    element('b', '', 'The chain of steps that no machine can shorten'));
  return element('li', 'prediction', element('b', '', 'Predicted, with as many cores as jobs'),
    element('p', 'remedy', conclusion),
    element('ul', 'curve', element('li', '', ...CURVE_TITLES.map(title => element('small', '', title))),
      ...curve.map(point => describeCurvePoint(point, longest))),
    ...[basis, ...warnings.map(warning => `Note: ${warning}.`)].map(text => element('p', 'hint', text)),
    ...steps.length ? [chainHeading, element('ul', 'timed chain', ...steps)] : []);
}

/** The inputs of the exec's own process, or else those of the nearest job above it that has any. */
function findInputs(exec) {
  const {inputs = [], paths} = exec.run.data.prediction || {};
  for (let job = exec; job && inputs.length; job = job.parent) {
    const found = [];
    for (let i = 0; i < inputs.length; i += 3) {
      const reader = exec.run.exec(inputs[i]);
      if (reader && reader.pid === job.pid && reader.parent === job.parent && reader.start <= job.start) {
        found.push({path: paths[inputs[i + 2]], writer: exec.run.exec(inputs[i + 1])});
      }
    }
    if (found.length) {
      return found;
    }
  }
  return [];
}

/** Lists the inputs that were ready last first, since those held the job up. */
function describeInputs(exec, go) {
  const endOf = ({writer}) => writer ? writer.end : 0;
  const inputs = findInputs(exec).sort((a, b) => endOf(b) - endOf(a));
  const folder = `${exec.run.about.home}/`;
  const items = inputs.slice(0, MAX_INPUTS).map(({path, writer}) =>
    element('li', '', path.startsWith(folder) ? path.slice(folder.length) : path,
      ...writer ? [', from ', link(writer.label, () => go(writer))] : []));
  const order = items.length < inputs.length ? `; the ${items.length} that came last` : '';
  const title = `Its job read ${plural(inputs.length, 'file')} from other jobs${order}`;
  return items.length ? [element('h3', '', title), element('ol', 'inputs', ...items)] : [];
}
