// Making and finding elements. A world's words only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child instanceof Node || typeof child === "string"));
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fills an element anew only if `state` has changed, so that a button is not swapped from under a click.
 * @param {Element} element
 * @param {unknown} state
 * @param {() => Child[]} children
 */
export function fill(element, state, children) {
  const key = JSON.stringify(state);
  if (shown.get(element) === key || element.querySelector("button:active")) return;
  shown.set(element, key);
  element.replaceChildren(...make("div", {}, ...children()).childNodes);
}

/** @param {string} colour */
export function dot(colour) {
  const element = make("i", { className: "dot" });
  element.style.background = colour;
  return element;
}

/** @param {string} name A name from a scenario, such as `ask_for_the_ring`. */
export function inWords(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** @param {KeyboardEvent} event Whether it is meant for a field, the browser or a dialog. */
export function isElsewhere(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select, dialog *");
  return isTyping || event.ctrlKey || event.metaKey || event.altKey;
}

let toastTimer = 0;

/** @param {unknown} news A text or an error. */
export function toast(news, seconds = 4) {
  const element = find("toast", HTMLElement);
  element.textContent = news instanceof Error ? news.message : String(news);
  element.hidden = seconds === 0;
  clearTimeout(toastTimer);
  if (Number.isFinite(seconds)) toastTimer = window.setTimeout(() => (element.hidden = true), 1000 * seconds);
}

/**
 * Sizes a canvas to its place on the page, and gives its context in CSS pixels with that size.
 * @param {HTMLCanvasElement} canvas
 * @returns {[CanvasRenderingContext2D, number, number]}
 */
export function easel(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return [context, width, height];
}
