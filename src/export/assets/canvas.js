// Drawing on a canvas: its size, the theme's colours, text that fits, and many thin bars at once.
/* exported Slivers, fill, fitText, hatch, prepareCanvas, readTheme, write */
'use strict';

/** Gives a function from the name of a variable in theme.css to its present value. */
function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const known = new Map();
  return name => known.get(name) || known.set(name, style.getPropertyValue(`--${name}`).trim()).get(name);
}

/** Sizes a canvas in CSS pixels, and gives its cleared context. */
function prepareCanvas(canvas, width, height, font) {
  const scale = window.devicePixelRatio;
  if (canvas.width !== Math.round(width * scale) || canvas.height !== Math.round(height * scale)) {
    canvas.width = Math.round(width * scale);
    canvas.height = Math.round(height * scale);
  }
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext('2d');
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = `12px ${font}`;
  context.textBaseline = 'middle';
  return context;
}

function fill(context, colour, x, y, width, height) {
  context.fillStyle = colour;
  context.fillRect(x, y, width, height);
}

function hatch(context, colour, x, y, width, height) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, height);
  context.clip();
  context.beginPath();
  for (let at = x - height; at < x + width; at += 7) {
    context.moveTo(at, y + height);
    context.lineTo(at + height, y);
  }
  context.globalAlpha *= 0.55;
  context.strokeStyle = colour;
  context.lineWidth = 2;
  context.stroke();
  context.restore();
}

function write(context, colour, text, x, y) {
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

/** The longest start of `text` that fits, or nothing if that would say too little. */
function fitText(context, text, room) {
  let shown = text.slice(0, Math.ceil(room / 3));
  let width = context.measureText(shown).width;
  if (shown === text && width <= room) {
    return text;
  }
  while (shown.length > 1 && width + 10 > room) {
    shown = shown.slice(0, Math.min(shown.length - 1, Math.floor(shown.length * room / width)));
    width = context.measureText(shown).width;
  }
  return shown.length > 1 ? `${shown}…` : '';
}

/** Collects thin bars of one row, and fills neighbours of one colour as one. Few calls make a fast frame. */
class Slivers {
  constructor() {
    this.edgesByColour = new Map();
  }

  add(colour, x, width) {
    const edges = this.edgesByColour.get(colour);
    if (!edges) {
      this.edgesByColour.set(colour, [x, x + width]);
    } else if (x <= edges[edges.length - 1]) {
      edges[edges.length - 1] = x + width;
    } else {
      edges.push(x, x + width);
    }
  }

  fill(context, y, height) {
    for (const [colour, edges] of this.edgesByColour) {
      context.fillStyle = colour;
      for (let i = 0; i < edges.length; i += 2) {
        context.fillRect(edges[i], y, edges[i + 1] - edges[i], height);
      }
    }
  }
}
