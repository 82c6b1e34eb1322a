// Joins the parts of the viewer, and draws its frames. `/` watches as an owner, and `/play` plays.

/** @import { Look } from "./scene.js" */
import { Camera } from "./camera.js";
import { Connection } from "./connection.js";
import { easel, find, toast } from "./dom.js";
import { Ground } from "./ground.js";
import { play } from "./play.js";
import { drawScene } from "./scene.js";
import { Town } from "./town.js";
import { watch } from "./watch.js";

/**
 * @typedef {object} Page
 * @property {HTMLCanvasElement} canvas
 * @property {Connection} connection
 * @property {Town} town
 * @property {Camera} camera
 * @property {Look} look
 * @property {Ground | undefined} ground
 * @property {(role: string) => URL} address
 */

const isPlaying = location.pathname.endsWith("/play");
document.body.className = isPlaying ? "play" : "watch";

/** The token comes after `#`, which a browser sends to nobody. @param {string} role */
function address(role) {
  const [url, token] = [new URL("ws", location.href.replace(/^http/, "ws")), new URLSearchParams(location.hash.slice(1)).get("token")];
  url.search = String(new URLSearchParams({ role, ...(token && { token }) }));
  return url;
}

const first = address(isPlaying ? "player" : "owner");
// A player who reloads the page is still the same character.
if (isPlaying) first.searchParams.set("session", sessionStorage.getItem("session") ?? "");
const [canvas, connection] = [find("map", HTMLCanvasElement), new Connection(first)];
const [town, camera] = [new Town(connection), new Camera(canvas)];
/** @type {Page} */
const page = { canvas, connection, town, camera, look: { scheme: "role" }, ground: undefined, address };
const begin = isPlaying ? play(page) : watch(page);

/** @param {{ id: number } | null} player */
async function enter(player) {
  const world = await connection.ask("describe");
  [town.world, page.ground, camera.size] = [world, new Ground(connection, world), world.size ?? [1, 1]];
  document.title = `${world.title || world.name} · townsfolk`;
  find("title", HTMLElement).textContent = world.title || world.name;
  toast("", 0);
  await page.ground.fetchObjects();
  await begin(player);
}

connection.on("hello", ({ session, player }) => {
  if (isPlaying) sessionStorage.setItem("session", session);
  enter(player).catch((error) => toast(error, Infinity));
});
connection.on("world", ({ player }) => enter(player).catch(toast));
connection.on("closed", () => toast("No connection. Is the server running, and does this address have its token?", Infinity));
connection.on("error", ({ id, message }) => id === null && toast(message, Infinity));
camera.onHover = (at) => {
  page.look.hovered = town.nearest(at, Math.max(0.8, 12 / camera.scale))?.id;
  canvas.classList.toggle("pointing", page.look.hovered !== undefined);
};

/** The frames since the footer was last written, and the milliseconds spent in them. */
let [frames, spent, written] = [0, 0, 0];

/** @param {number} drawn @param {number} now */
function report(drawn, now) {
  const { hour } = town.clock;
  const [minutes, seconds] = [Math.floor(town.seconds / 60), String(Math.floor(town.seconds % 60)).padStart(2, "0")];
  const time = town.world?.name && `${String(Math.floor(hour)).padStart(2, "0")}:${String(Math.floor((hour % 1) * 60)).padStart(2, "0")} in town · ${minutes}:${seconds} run`;
  find("hour", HTMLElement).textContent = time ?? "";
  const sample = town.sample < 1 ? `, a ${(100 * town.sample).toPrecision(2)}% sample` : "";
  find("frame", HTMLElement).textContent = `${drawn.toLocaleString()} of ${town.world?.npcs.toLocaleString() ?? 0} on screen${sample} · ${(spent / frames).toFixed(1)} ms a frame`;
  [frames, spent, written] = [0, 0, now];
}

function frame() {
  const now = performance.now();
  const [context] = easel(canvas, innerWidth, innerHeight);
  town.animate(now);
  const followed = town.bodies.get(camera.follows ?? -1);
  if (followed) camera.moveTo(followed.x, followed.y);
  page.ground?.draw(context, camera, town.clock.light);
  const drawn = drawScene(context, town, camera, page.look, now);
  // For scripts that drive the page.
  canvas.dataset.view = [camera.x, camera.y, camera.scale].map((value) => value.toFixed(2)).join();
  [frames, spent] = [frames + 1, spent + performance.now() - now];
  if (now - written > 500) report(drawn, now);
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
