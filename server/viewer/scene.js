// Draws one frame: bodies, what passes between them, and their words. Its cost is that of what is on the screen.

/** @import { Camera } from "./camera.js" */
/** @import { Scheme } from "./colours.js" */
/** @import { Body, Town } from "./town.js" */
import { ACCENT, BAD, GOOD, colour } from "./colours.js";
import { DEAD, GUARDIAN, HIDDEN, PLAYER } from "./town.js";

/**
 * @typedef {object} Look
 * @property {Scheme} scheme
 * @property {number} [chosen] The body that has a ring.
 * @property {number} [hovered]
 * @property {Map<string, number>} [ties] The levels of the chosen one's ties, by name.
 * @property {boolean} [namesAll]
 */

/** The pixels to a unit from which bodies have heads, and words are shown. */
const FIGURES = 9, WORDS = 7;
const MOST_BUBBLES = 14, BUBBLE_WIDTH = 190, RIPPLE = 1400;

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius */
function circle(context, x, y, radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @param {CanvasRenderingContext2D} context @param {Body[]} bodies @param {Camera} camera @param {Scheme} scheme @param {number} radius */
function drawBodies(context, bodies, camera, scheme, radius) {
  for (const body of bodies) {
    const [x, y] = [camera.across(body.x), camera.down(body.y)];
    context.fillStyle = body.flags & DEAD ? "#5b5560" : colour(body, scheme);
    if (camera.scale < FIGURES) {
      context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      continue;
    }
    Object.assign(context, { globalAlpha: body.flags & HIDDEN ? 0.45 : 1, strokeStyle: "#0d1117", lineWidth: 1.25 });
    context.beginPath();
    if (body.flags & DEAD) {
      context.ellipse(x, y, radius * 1.2, radius * 0.5, 0, 0, 2 * Math.PI);
    } else {
      context.ellipse(x, y + radius * 0.8, radius, radius * 1.15, 0, Math.PI, 0);
      context.closePath();
      if (body.flags & GUARDIAN) context.roundRect(x - radius * 0.6, y - radius * 1.3, radius * 1.2, radius * 1.2, [radius * 0.6, radius * 0.6, 0, 0]);
      else circle(context, x, y - radius * 0.7, radius * 0.58);
    }
    context.stroke();
    context.fill();
  }
  context.globalAlpha = 1;
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Body | undefined} from @param {Body | undefined} to @param {string} stroke @param {number} alpha */
function drawLink(context, camera, from, to, stroke, alpha) {
  if (!from || !to) return;
  Object.assign(context, { strokeStyle: stroke, globalAlpha: alpha, lineWidth: 1.5 });
  context.stroke(new Path2D(`M${camera.across(from.x)} ${camera.down(from.y)}L${camera.across(to.x)} ${camera.down(to.y)}`));
  context.globalAlpha = 1;
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Body} body @param {number} radius @param {number} alpha */
function drawRing(context, camera, body, radius, alpha) {
  Object.assign(context, { strokeStyle: ACCENT, globalAlpha: alpha, lineWidth: 2 }).beginPath();
  circle(context, camera.across(body.x), camera.down(body.y), radius);
  context.stroke();
  context.globalAlpha = 1;
}

/** @type {WeakMap<object, { lines: string[], width: number }>} */
const layouts = new WeakMap();

/** @param {CanvasRenderingContext2D} context @param {{ text: string }} bubble */
function layOut(context, bubble) {
  const known = layouts.get(bubble);
  if (known) return known;
  const lines = [""];
  for (const word of bubble.text.slice(0, 220).split(/\s+/)) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (lines.at(-1) && context.measureText(longer).width > BUBBLE_WIDTH) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  const layout = { lines, width: Math.min(BUBBLE_WIDTH, Math.max(...lines.map((line) => context.measureText(line).width))) + 16 };
  layouts.set(bubble, layout);
  return layout;
}

/** Those of the chosen body come first, then the oldest. One that would meet a panel, another or its listener goes below its speaker, or waits.
 * @param {CanvasRenderingContext2D} context @param {Town} town @param {Camera} camera @param {Look} look @param {number} radius @param {number} now */
function drawBubbles(context, town, camera, look, radius, now) {
  const isChosen = (/** @type {[number, { to: number }]} */ [id, { to }]) => Number(id === look.chosen || to === look.chosen);
  const taken = [...document.querySelectorAll(".card, footer")].map((panel) => panel.getBoundingClientRect()).map(({ x, y, width, height }) => [x, y, width, height]);
  const most = taken.length + MOST_BUBBLES;
  Object.assign(context, { font: "12.5px system-ui, sans-serif", textAlign: "left", textBaseline: "top" });
  for (const [id, bubble] of [...town.bubbles].sort((a, b) => isChosen(b) - isChosen(a) || a[1].from - b[1].from)) {
    const body = town.bodies.get(id);
    if (!body || taken.length >= most) continue;
    const [x, y, { lines, width }] = [camera.across(body.x), camera.down(body.y), layOut(context, bubble)];
    const [left, height, gap] = [x - width / 2, 16 * lines.length + 9, 1.4 * radius + 8];
    const isFree = (/** @type {number} */ top) => taken.every(([l, t, w, h]) => left > l + w + 6 || left + width + 6 < l || top > t + h + 6 || top + height + 6 < t);
    const [tops, listener] = [[y - gap - height, y + gap + (look.namesAll ? 12 : 0)], town.bodies.get(bubble.to)];
    const top = (listener && listener.y < body.y - 0.5 ? tops.reverse() : tops).find(isFree);
    if (top === undefined || x < 0 || y < 0 || x > innerWidth || y > innerHeight) continue;
    taken.push([left, top, width, height]);
    const edge = top < y ? top + height : top;
    context.globalAlpha = Math.max(0, Math.min(0.96, (now - bubble.from) / 120 + 0.3, (bubble.until - now) / 300));
    context.fillStyle = body.flags & PLAYER ? "#ffdfae" : "#f6f2e9";
    context.beginPath();
    context.roundRect(left, top, width, height, 9);
    context.fill();
    context.fill(new Path2D(`M${x - 5} ${edge}h10l-5 ${top < y ? 6 : -6}z`));
    context.fillStyle = "#1c2028";
    lines.forEach((line, at) => context.fillText(line, left + 8, top + 6 + 16 * at, BUBBLE_WIDTH));
  }
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Town} town
 * @param {Camera} camera
 * @param {Look} look
 * @param {number} now
 * @returns {number} How many bodies it drew.
 */
export function drawScene(context, town, camera, look, now) {
  const [[left, top, right, bottom], radius] = [camera.area(20), Math.max(1.4, Math.min(camera.scale * 0.42, 6 + camera.scale * 0.16))];
  const bodies = [...town.bodies.values()].filter(({ x, y }) => x > left && x < right && y > top && y < bottom);
  const chosen = town.bodies.get(look.chosen ?? -1);
  if (camera.scale >= FIGURES) bodies.sort((a, b) => a.y - b.y);
  for (const other of look.ties?.size ? town.bodies.values() : []) {
    const level = look.ties?.get(other.name) ?? 0;
    if (Math.abs(level) >= 20) drawLink(context, camera, chosen, other, level > 0 ? GOOD : BAD, 0.15 + Math.abs(level) / 160);
  }
  town.ripples = town.ripples.filter(({ when }) => now - when < RIPPLE).slice(-200);
  for (const { to, from, when } of town.ripples) {
    const [body, age] = [town.bodies.get(to), Math.max(0, now - when) / RIPPLE];
    drawLink(context, camera, town.bodies.get(from ?? -1), body, ACCENT, 1 - age);
    if (body) drawRing(context, camera, body, radius * 1.5 + 22 * age, 1 - age);
  }
  drawBodies(context, bodies, camera, look.scheme, radius);
  if (chosen) drawRing(context, camera, chosen, radius * 1.7 + 3, 1);

  Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "top", fillStyle: "#ebe7de", strokeStyle: "#0d1117", lineWidth: 3, lineJoin: "round" });
  const namesAll = look.namesAll || camera.scale > 42;
  for (const { name, x, y } of bodies.filter(({ id }) => namesAll || id === look.chosen || id === look.hovered)) {
    context.strokeText(name, camera.across(x), camera.down(y) + radius + 5, BUBBLE_WIDTH);
    context.fillText(name, camera.across(x), camera.down(y) + radius + 5, BUBBLE_WIDTH);
  }
  if (camera.scale >= WORDS) drawBubbles(context, town, camera, look, radius, now);
  return bodies.length;
}
