// A table whose columns sort it and whose rows can be chosen. The totals and the changes both use it.
/* global byId, element, formatCount, link */
/* exported Table */
'use strict';

const ROWS_AT_ONCE = 60;

/** Unknown values come last in either direction. */
function compareValues(a, b, sign) {
  if (a === null || b === null) {
    return (a === null) - (b === null);
  }
  return a < b ? -sign : a > b ? sign : 0;
}

/**
 * A column is {key, title, hint, value(row), cell(row)}; the first holds the names, and the second sets the
 * order until another is chosen. A row has a `key`, and can be chosen unless its `kind` is 'other'. One
 * with `isLast` stays at the end.
 */
class Table {
  constructor(onSort, onChoose) {
    this.onSort = onSort;
    this.onChoose = onChoose;
    this.sort = ''; // a column's key, after a minus sign for the reverse of its usual order
    this.chosenKey = null;
    this.limit = ROWS_AT_ONCE;
  }

  /** sumRest(rows) gives the cells, but the first, for the rows that there is no room for. */
  show(columns, rows, sumRest) {
    Object.assign(this, {columns, rows, sumRest});
    const sorted = columns.find(({key}) => this.sort === key || this.sort === `-${key}`) || columns[1];
    const sign = (sorted === columns[0]) === (this.sort === `-${sorted.key}`) ? -1 : 1;
    rows.sort((a, b) => Boolean(a.isLast) - Boolean(b.isLast) ||
      compareValues(sorted.value(a), sorted.value(b), sign) ||
      compareValues(columns[1].value(a), columns[1].value(b), -1) || compareValues(a.key, b.key, 1));

    const focused = byId('table').contains(document.activeElement) && document.activeElement.dataset.key;
    byId('columns').replaceChildren(...columns.map(column => this.heading(column, column === sorted && sign)));
    byId('rows').replaceChildren(...rows.slice(0, this.limit).map(row => this.line(row)), ...this.rest());
    this.choose(this.chosenKey);
    if (focused) {
      // The row may have left the range in view, and the focus must not go with it.
      const buttons = [...byId('table').querySelectorAll('button')];
      (buttons.find(button => button.dataset.key === focused) || buttons[0]).focus({preventScroll: true});
    }
  }

  redraw() {
    this.show(this.columns, this.rows, this.sumRest);
  }

  /** `sign` is false unless the table is sorted by this column. */
  heading({key, title, hint}, sign) {
    const button = link(title, () => {
      this.sort = sign && !this.sort.startsWith('-') ? `-${key}` : key;
      this.redraw();
      this.onSort();
    });
    button.dataset.key = `column ${key}`;
    const heading = element('th', `by-${key}`, button);
    heading.scope = 'col';
    heading.title = hint;
    if (sign) {
      heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    }
    return heading;
  }

  line(row) {
    const [first, ...numbers] = this.columns;
    const canChoose = row.kind !== 'other';
    const name = element(...canChoose ? ['button', 'link name'] : ['span', 'hint name'], ...first.cell(row));
    name.dataset.key = `row ${row.key}`;
    name.title = row.name;
    const line = element('tr', canChoose ? 'choosable' : '', element('td', '', name),
      ...numbers.map(column => element('td', `by-${column.key}`, ...column.cell(row))));
    line.dataset.key = row.key;
    if (canChoose) {
      line.addEventListener('click', () => this.onChoose(row));
    }
    return line;
  }

  rest() {
    const rest = this.rows.slice(this.limit);
    if (!rest.length) {
      return [];
    }
    const more = link(`${formatCount(rest.length)} more…`, () => {
      const firstNew = this.limit;
      this.limit += 5 * ROWS_AT_ONCE;
      this.redraw();
      const buttons = [...byId('rows').children].map(line => line.querySelector('button'));
      (buttons.slice(firstNew).find(Boolean) || buttons.filter(Boolean).pop()).focus();
    });
    more.dataset.key = 'more';
    return [element('tr', 'rest', element('td', '', more),
      ...this.sumRest(rest).map((cell, i) => element('td', `by-${this.columns[i + 1].key}`, ...cell)))];
  }

  choose(key) {
    this.chosenKey = key;
    for (const line of byId('rows').children) {
      line.classList.toggle('chosen', line.dataset.key === key);
    }
  }
}
