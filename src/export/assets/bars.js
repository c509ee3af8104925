// Draws one row of spans, for the overview and the lanes alike. A span's `colour` is a variable in theme.css.
/* global Slivers, fill, fitText, hatch, write */
/* exported Painter, ROW_HEIGHT */
'use strict';

const ROW_HEIGHT = 22;
const WIDEST_SLIVER = 3;
const DIMMED = 0.25;
const CORNER = 8;

class Painter {
  constructor(context, view, theme) {
    this.context = context;
    this.view = view;
    this.theme = theme;
  }

  grid(ticks, top, height) {
    const {context, view, theme} = this;
    for (const time of ticks.times) {
      fill(context, theme('grid'), Math.floor(view.x(time)), top, 1, height);
    }
    fill(context, theme('line'), view.left - 1, 0, 1, top + height);
  }

  /** Text in the margin to the left of the spans. */
  heading(text, middle) {
    write(this.context, this.theme('faint'), text, 10, middle);
  }

  /** Highlighted spans get a pass of their own, so that a dimmed neighbour never takes their pixel. */
  row(spans, highlighted, y, caption) {
    this.context.globalAlpha = highlighted ? DIMMED : 1;
    this.bars(spans, y, caption);
    this.context.globalAlpha = 1;
    this.bars(highlighted || [], y, caption, true);
  }

  /** A highlighted bar that is too thin for its colour to stand out gets that of links. */
  bars(spans, y, caption, isHighlighted = false) {
    const {context, theme} = this;
    const slivers = new Slivers();
    this.view.eachVisible(spans, (span, x, width) => {
      if (width <= WIDEST_SLIVER) {
        slivers.add(theme(isHighlighted ? 'link' : span.colour), x, width);
        return;
      }
      fill(context, theme(span.colour), x, y + 1, width - 1, ROW_HEIGHT - 1);
      if (span.isTracer) {
        hatch(context, theme('card'), x, y + 1, width - 1, ROW_HEIGHT - 1);
      }
      if (width > 30) {
        const text = fitText(context, caption(span, width), width - 9);
        write(context, theme('text'), text, x + 5, y + ROW_HEIGHT / 2);
      }
      if ((span.isFailed || span.isUnfinished) && span.end <= this.view.end) {
        this.corner(span.isFailed ? 'bad' : 'faint', x + width - 1, y + 1, Math.min(width - 1, CORNER));
      }
    });
    slivers.fill(context, y + 1, ROW_HEIGHT - 1);
  }

  corner(colour, right, top, width) {
    const {context} = this;
    context.fillStyle = this.theme(colour);
    context.beginPath();
    context.moveTo(right, top);
    context.lineTo(right, top + CORNER);
    context.lineTo(right - width, top);
    context.fill();
  }

  underline(spans, y) {
    const slivers = new Slivers();
    this.view.eachVisible(spans, (_, x, width) => slivers.add(this.theme('path'), x, width));
    slivers.fill(this.context, y + ROW_HEIGHT - 3, 3);
  }

  outline(span, y) {
    this.view.eachVisible([span], (_, x, width) => {
      this.context.strokeStyle = this.theme('text');
      this.context.lineWidth = 2;
      this.context.strokeRect(x, y + 1, Math.max(width - 1, 1), ROW_HEIGHT - 1);
    });
  }

  /** The range that is being dragged, if there is one. */
  shade(range, height) {
    if (range) {
      const {context, view} = this;
      context.globalAlpha = 0.2;
      const width = (range.end - range.start) / view.nsPerPixel;
      fill(context, this.theme('link'), view.x(range.start), 0, width, height);
      context.globalAlpha = 1;
    }
  }
}
