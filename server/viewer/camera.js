// Which part of the world is on the screen, and the drags, pinches and scrolls that change that.

/** The most pixels to a unit, and how far a pointer may move in a click. */
const CLOSEST = 90, JITTER = 5;
/** The pixels that panels cover at the sides, and at the top. */
const PANELS = [360, 70];

export class Camera {
  x = 0;
  y = 0;
  /** Pixels to a unit. */
  scale = 20;
  size = [1, 1];
  /** @type {number | undefined} The body that it stays on. */
  follows;
  canPan = true;
  /** @type {(at: { x: number, y: number }) => void} */
  onClick = () => {};
  /** @type {(at: { x: number, y: number }) => void} */
  onHover = () => {};

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      travelled = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, event);
    };
    canvas.onpointermove = (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return this.onHover(this.toWorld(event));
      const other = [...pointers.values()].find((pointer) => pointer !== last);
      pointers.set(event.pointerId, event);
      travelled += Math.hypot(event.x - last.x, event.y - last.y);
      if (other) {
        this.zoom(Math.hypot(event.x - other.x, event.y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1), other);
      } else if (travelled > JITTER && this.canPan) {
        this.follows = undefined;
        this.moveTo(this.x - (event.x - last.x) / this.scale, this.y - (event.y - last.y) / this.scale);
      }
    };
    canvas.onpointercancel = (event) => void pointers.delete(event.pointerId);
    canvas.onpointerup = (event) => {
      if (pointers.delete(event.pointerId) && travelled <= JITTER) this.onClick(this.toWorld(event));
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), event);
    }, { passive: false });
  }

  /** The scale at which the whole world fits. */
  get widest() {
    return Math.min(CLOSEST, 0.82 * Math.min(innerWidth / this.size[0], innerHeight / this.size[1]));
  }

  /** It stops where the world's edge is clear of the panels. @param {number} x @param {number} y */
  moveTo(x, y) {
    [this.x, this.y] = [x, y].map((along, axis) => {
      const inset = Math.min(this.size[axis] / 2, Math.max(0, [innerWidth, innerHeight][axis] / 2 - PANELS[axis]) / this.scale);
      return Math.max(inset, Math.min(this.size[axis] - inset, along));
    });
  }

  /** @param {number} factor @param {{ x: number, y: number }} around A point of the screen that stays put. */
  zoom(factor, around = { x: innerWidth / 2, y: innerHeight / 2 }) {
    const before = this.toWorld(around);
    this.scale = Math.max(this.canPan ? this.widest : Math.max(this.widest, innerWidth / 80), Math.min(CLOSEST, this.scale * factor));
    const after = this.toWorld(around);
    if (this.follows === undefined) this.moveTo(this.x + before.x - after.x, this.y + before.y - after.y);
  }

  /** @param {{ x: number, y: number }} point */
  toWorld({ x, y }) {
    return { x: this.x + (x - innerWidth / 2) / this.scale, y: this.y + (y - innerHeight / 2) / this.scale };
  }

  /** @param {number} x */
  across(x) {
    return (x - this.x) * this.scale + innerWidth / 2;
  }

  /** @param {number} y */
  down(y) {
    return (y - this.y) * this.scale + innerHeight / 2;
  }

  /** Left, top, right and bottom, with a margin in pixels. */
  area(margin = 0) {
    const [across, down] = [innerWidth, innerHeight].map((side) => (side / 2 + margin) / this.scale);
    return [this.x - across, this.y - down, this.x + across, this.y + down];
  }
}
