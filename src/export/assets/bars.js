// Draws one row of spans, for the overview and the lanes alike. A span's `colour` is a variable in theme.css.
/* global Slivers, fill, fitText, hatch, write */
/* exported Painter, ROW_HEIGHT */
'use strict';

const ROW_HEIGHT = 22;
const WIDEST_SLIVER = 3;
const MAX_WIDENED = 20;
const NARROWEST_OUTLINE = 12;
const DIMMED = 0.25;
const LINE_WIDTH = 3;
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
    // Widening many bars would make their time look longer than it was.
    const narrowest = isHighlighted && spans.length <= MAX_WIDENED ? WIDEST_SLIVER : 1;
    this.view.eachVisible(spans, (span, x, width) => {
      if (width <= WIDEST_SLIVER) {
        slivers.add(theme(isHighlighted ? 'link' : span.colour), x, Math.max(width, narrowest));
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

  /** It is dimmed while some execs are highlighted, so that it does not outshine them. */
  underline(spans, y, isDimmed) {
    this.context.globalAlpha = isDimmed ? 2 * DIMMED : 1;
    this.line(spans, 'path', y + ROW_HEIGHT - LINE_WIDTH, 1);
    this.context.globalAlpha = 1;
  }

  line(spans, colour, y, shortest) {
    const [slivers, style] = [new Slivers(), this.theme(colour)];
    this.view.eachVisible(spans, (_, x, width) => slivers.add(style, x, Math.max(width, shortest)));
    slivers.fill(this.context, y, LINE_WIDTH);
  }

  /** Shows where highlighted execs lie, even those whose lanes are scrolled out of sight. */
  markers(spans, bottom) {
    this.line(spans, 'link', bottom - LINE_WIDTH, WIDEST_SLIVER);
  }

  /** A thin bar gets a frame that is wider than itself, and a pale column that leads the eye to it. */
  outline(span, y, height) {
    const {context, theme} = this;
    this.view.eachVisible([span], (_, x, width) => {
      const margin = Math.max(NARROWEST_OUTLINE - width, 0) / 2;
      if (margin) {
        context.globalAlpha = 0.15;
        fill(context, theme('text'), x - margin, 0, NARROWEST_OUTLINE - 1, height);
        context.globalAlpha = 1;
      }
      context.strokeStyle = theme('text');
      context.lineWidth = 2;
      context.strokeRect(x - margin, y + 1, width + 2 * margin - 1, ROW_HEIGHT - 1);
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
