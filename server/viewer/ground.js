// The ground: places, walls and objects. It is painted anew only when the camera has moved, and a town of many
// districts is one district's picture, repeated.

/** @import { Camera } from "./camera.js" */
/** @import { Connection } from "./connection.js" */
/** @import { World } from "./town.js" */
import { easel } from "./dom.js";

/** The side of the cells that one `walls` gives, and how many of those are asked for at once. */
const CHUNK = 128, AT_ONCE = 2;
/** With more districts than this on the screen, they are a pattern. */
const DRAWN_APART = 16;
const FLOOR = "#1d2a2a", WALL = "#66748a", SHADOW = "#0009";

/** @param {string} name Places of one name have one colour. */
function hue(name) {
  return [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 7);
}

export class Ground {
  /** @type {Map<string, { rows: string[], path: Path2D } | null>} Null while it is on its way. */
  #chunks = new Map();
  #asked = 0;
  /** @type {{ name: string, at: number[], is_broken: boolean }[]} Those of the first district. */
  #objects = [];
  #layer = document.createElement("canvas");
  /** @type {HTMLCanvasElement | undefined} */
  #tile;
  #painted = "";

  /** @param {Connection} connection @param {World} world */
  constructor(connection, world) {
    this.connection = connection;
    this.world = world;
    this.size = world.size ?? [1, 1];
    this.period = world.district ?? this.size;
    this.places = world.places.filter((place) => 2 * place.reach[0] <= this.period[0]).sort((a, b) => b.reach[0] * b.reach[1] - a.reach[0] * a.reach[1]);
  }

  async fetchObjects() {
    const objects = this.world.size ? await this.connection.ask("objects", { at: [0, 0] }) : [];
    if (JSON.stringify(objects) !== JSON.stringify(this.#objects)) [this.#objects, this.#painted] = [objects, ""];
  }

  /** @param {number} left @param {number} top The corner of a chunk. */
  #chunk(left, top) {
    const key = `${left},${top}`;
    if (this.#chunks.has(key) || this.#asked >= AT_ONCE) return this.#chunks.get(key);
    this.#chunks.set(key, null);
    this.#asked++;
    const cells = [left, top, Math.min(CHUNK, this.period[0] - left), Math.min(CHUNK, this.period[1] - top)];
    this.connection.ask("walls", { cells }).then((/** @type {string[]} */ rows) => {
      const path = new Path2D();
      rows.forEach((row, y) => [...row.matchAll(/#+/g)].forEach((run) => path.rect(left + run.index, top + y, run[0].length, 1)));
      this.#chunks.set(key, { rows, path });
      this.#tile = undefined;
    }, () => this.#chunks.delete(key)).finally(() => {
      this.#asked--;
      this.#painted = "";
    });
    return null;
  }

  /** @param {number} x @param {number} y Whether a point is in the world, and in no wall that has been seen. */
  isOpen(x, y) {
    const [column, row] = [Math.floor(x % this.period[0]), Math.floor(y % this.period[1])];
    const chunk = this.#chunks.get(`${column - (column % CHUNK)},${row - (row % CHUNK)}`);
    return x > 0 && y > 0 && x < this.size[0] && y < this.size[1] && chunk?.rows[row % CHUNK][column % CHUNK] !== "#";
  }

  /**
   * Paints a part of one district, in its own units.
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} part
   * @param {number} scale
   */
  #paintDistrict(context, [left, top, right, bottom], scale) {
    const places = this.places.filter(({ at: [x, y], reach: [dx, dy] }) => x + dx > left && x - dx < right && y + dy > top && y - dy < bottom);
    for (const { name, at: [x, y], reach: [dx, dy], is_round } of places) {
      context.fillStyle = `hsl(${hue(name)} 38% 52% / 0.17)`;
      context.beginPath();
      if (is_round) context.arc(x, y, dx, 0, 2 * Math.PI);
      else context.rect(x - dx, y - dy, 2 * dx, 2 * dy);
      context.fill();
    }
    for (let y = Math.max(0, Math.floor(top / CHUNK) * CHUNK); this.world.has_walls && y < Math.min(bottom, this.period[1]); y += CHUNK) {
      for (let x = Math.max(0, Math.floor(left / CHUNK) * CHUNK); x < Math.min(right, this.period[0]); x += CHUNK) {
        const path = this.#chunk(x, y)?.path;
        if (!path) continue;
        for (const [colour, shift] of /** @type {const} */ ([[SHADOW, 0.18], [WALL, -0.18]])) {
          context.translate(shift, shift);
          context.fillStyle = colour;
          context.fill(path);
        }
      }
    }
    if (scale < 9) return;
    for (const { at: [x, y], is_broken } of this.#objects) {
      context.fillStyle = is_broken ? "#ffffff18" : "#e9cf8a";
      context.fill(new Path2D(`M${x} ${y - 0.34}l.26 .34l-.26 .34l-.26 -.34z`));
    }
    context.save();
    context.scale(1 / scale, 1 / scale);
    Object.assign(context, { font: "italic 13px Georgia, serif", textAlign: "center", textBaseline: "top", fillStyle: "#ebe7de80" });
    for (const { name, at: [x, y], reach: [dx, dy], is_round } of places) {
      if (context.measureText(name).width + 16 < 2 * dx * scale) context.fillText(name, x * scale, (y - dy * (is_round ? 0.8 : 1)) * scale + 4);
    }
    context.restore();
  }

  /** @param {CanvasRenderingContext2D} context In the world's units. @param {Camera} camera */
  #paint(context, camera) {
    const [[left, top, right, bottom], [width, height]] = [camera.area(), this.period];
    const [columns, rows] = [[left, right, 0], [top, bottom, 1]].map(([from, to, axis]) => {
      return [Math.max(0, Math.floor(from / this.period[axis])), Math.ceil(Math.min(to, this.size[axis]) / this.period[axis])];
    });
    context.fillStyle = FLOOR;
    context.fillRect(0, 0, this.size[0], this.size[1]);
    if ((columns[1] - columns[0]) * (rows[1] - rows[0]) > DRAWN_APART) {
      const detail = 256 / Math.max(width, height);
      if (!this.#tile) {
        const [tile] = easel((this.#tile = document.createElement("canvas")), width * detail, height * detail);
        tile.scale(detail, detail);
        this.#paintDistrict(tile, [0, 0, width, height], 0);
      }
      const pattern = context.createPattern(this.#tile, "repeat");
      pattern?.setTransform(new DOMMatrix().scale(width / this.#tile.width, height / this.#tile.height));
      Object.assign(context, { fillStyle: pattern, globalAlpha: Math.min(1, 0.25 + camera.scale / 6) }).fillRect(0, 0, this.size[0], this.size[1]);
      context.globalAlpha = 1;
      return;
    }
    for (let row = rows[0]; row < rows[1]; row++) {
      for (let column = columns[0]; column < columns[1]; column++) {
        const [x, y] = [column * width, row * height];
        context.save();
        context.translate(x, y);
        this.#paintDistrict(context, [left - x, top - y, right - x, bottom - y], camera.scale);
        context.restore();
      }
    }
  }

  /** @param {CanvasRenderingContext2D} screen @param {Camera} camera @param {number} light */
  draw(screen, camera, light) {
    const view = [camera.across(0), camera.down(0), 100 * camera.scale, innerWidth, innerHeight, devicePixelRatio, 20 * light].map((value) => value.toFixed(1)).join();
    if (view !== this.#painted) {
      const [context] = easel(this.#layer, innerWidth, innerHeight);
      this.#painted = view;
      Object.assign(context, { fillStyle: "#0d1117" }).fillRect(0, 0, innerWidth, innerHeight);
      context.save();
      context.transform(camera.scale, 0, 0, camera.scale, camera.across(0), camera.down(0));
      this.#paint(context, camera);
      context.restore();
      if (light < 1) Object.assign(context, { fillStyle: `rgb(6 9 30 / ${0.7 * (1 - light)})` }).fillRect(0, 0, innerWidth, innerHeight);
    }
    screen.drawImage(this.#layer, 0, 0, innerWidth, innerHeight);
  }
}
