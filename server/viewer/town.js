// What this page knows of the world: the bodies in view, the time, and what has just been said.

/** @import { Connection, Message } from "./connection.js" */

/**
 * @typedef {object} Body
 * @property {number} id
 * @property {string} name
 * @property {number[]} sent Its position and velocity as last sent.
 * @property {number} since The simulated second of that.
 * @property {number} flags
 * @property {number | undefined} tint
 * @property {number} x Where it is drawn.
 * @property {number} y
 */

/**
 * @typedef {object} World
 * @property {string} name
 * @property {string} title
 * @property {string} brief
 * @property {string[]} shows
 * @property {number} npcs
 * @property {number} tick_seconds
 * @property {number[] | null} size
 * @property {boolean} has_walls
 * @property {number[] | null} district
 * @property {{ name: string, at: number[], reach: number[], is_round: boolean }[]} places
 * @property {number} earshot
 * @property {Record<string, string[]>} content
 */

export const BUSY = 1, GUARDIAN = 2, HIDDEN = 4, DEAD = 8, ANIMAL = 16, PLAYER = 32;

/** A correction is spread over about this many milliseconds, unless it is a leap of over so many units. */
const EASING = 70, LEAP = 6;

export class Town {
  /** @type {Map<number, Body>} */
  bodies = new Map();
  /** @type {Map<number, { text: string, to: number, from: number, until: number }>} By speaker. */
  bubbles = new Map();
  /** @type {{ to: number, from: number | undefined, when: number }[]} Those who have just learnt what is being followed. */
  ripples = [];
  /** @type {World | undefined} */
  world;
  clock = { paused: false, speed: 1, hour: 12, light: 1 };
  /** The share of those in the area who are in view. */
  sample = 1;
  /** The simulated second of the last patch, and when that came. */
  seconds = 0;
  #heard = 0;
  #drawn = 0;
  /** @type {Map<number, string>} Names that have come ahead of their bodies. */
  #names = new Map();

  /** @param {Connection} connection */
  constructor(connection) {
    connection.on("patch", (patch) => this.#patch(patch));
    connection.on("clock", ({ paused, speed, hour, light }) => (this.clock = { paused, speed, hour, light }));
    connection.on("line", ({ npc, to, text, act }) => {
      const [now, own] = [performance.now(), this.bubbles.get(npc.id)];
      // A farewell follows the last words at once, and is the less worth reading.
      if (act === "farewell" && own && now - own.from < 1500) return;
      this.bubbles.set(npc.id, { text, to: to.id, from: now, until: now + (2200 + 45 * text.length) / Math.sqrt(Math.max(1, this.clock.speed)) });
    });
  }

  /** @param {Message} patch */
  #patch(patch) {
    [this.seconds, this.#heard, this.sample] = [patch.tick * (this.world?.tick_seconds ?? 0.1), performance.now(), patch.sample];
    if (patch.reset) [this.bodies, this.bubbles].forEach((all) => all.clear());
    for (const id of patch.gone) this.bodies.delete(id);
    for (const [id, name] of patch.names) {
      const body = this.bodies.get(id);
      if (body) body.name = name;
      else this.#names.set(id, name);
    }
    for (const [id, x, y, vx, vy, flags] of patch.bodies) {
      const body = this.bodies.get(id) ?? { id, name: this.#names.get(id) ?? "", x, y, tint: undefined };
      this.bodies.set(id, Object.assign(body, { sent: [x, y, vx, vy], since: this.seconds, flags }));
      this.#names.delete(id);
    }
    for (const [id, tint] of patch.tints) Object.assign(this.bodies.get(id) ?? {}, { tint });
  }

  /**
   * Moves each body to where it should be drawn.
   * @param {number} now Milliseconds.
   */
  animate(now) {
    const { paused, speed } = this.clock;
    // If patches stop coming, bodies stop too, and do not walk on through walls.
    const longest = 2 * Math.max(this.world?.tick_seconds ?? 0.1, 0.05 * speed);
    const seconds = this.seconds + (paused ? 0 : Math.min((Math.max(0, now - this.#heard) / 1000) * speed, longest));
    const elapsed = Math.max(0, now - this.#drawn);
    const share = 1 - Math.exp(-elapsed / EASING);
    this.#drawn = now;
    for (const body of this.bodies.values()) {
      const [x, y, vx, vy] = body.sent;
      const [dx, dy] = [x + vx * (seconds - body.since) - body.x, y + vy * (seconds - body.since) - body.y];
      const step = Math.abs(dx) + Math.abs(dy) > LEAP ? 1 : share;
      body.x += dx * step;
      body.y += dy * step;
    }
    for (const [id, bubble] of this.bubbles) {
      if (paused) bubble.until += elapsed;
      if (bubble.until < now) this.bubbles.delete(id);
    }
  }

  /**
   * The body that is nearest to a point, and within a distance of it.
   * @param {{ x: number, y: number }} at
   * @param {number} within
   * @param {number} [except]
   */
  nearest(at, within, except) {
    let [best, least] = /** @type {[Body | undefined, number]} */ ([undefined, within]);
    for (const body of this.bodies.values()) {
      const distance = Math.hypot(body.x - at.x, body.y - at.y);
      if (distance <= least && body.id !== except) [best, least] = [body, distance];
    }
    return best;
  }
}
