// The viewer as a player has it. It knows no game in particular: the scenario says what can be done, and how it ends.

/** @import { Page } from "./main.js" */
import { Connection } from "./connection.js";
import { fill, find, inWords, isElsewhere, make, toast } from "./dom.js";
import { Menus } from "./talk.js";

/** @type {Record<string, number[]>} By the place of the key, so that any layout has them together. */
const WAYS = { KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0], ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0] };
/** @type {Record<string, string>} */
const REBUFFS = { busy: "is busy.", disliked: "will not speak to you.", out_of_reach: "could not be reached." };
/** How far ahead a held key sends the player, and from how far E picks someone. */
const STRIDE = 2.5, HAIL = 8;

/** @param {string} heading @param {string} text @param {string} label @param {string} mood @returns {Promise<unknown>} */
function announce(heading, text, label, mood = "") {
  const dialog = find("notice", HTMLDialogElement);
  dialog.className = `card ${mood}`;
  dialog.replaceChildren(make("h3", {}, heading), make("p", {}, text), make("form", { method: "dialog" }, make("button", { className: "main" }, label)));
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = resolve));
}

/** @param {Page} page @returns {(player: { id: number } | null) => Promise<void>} What to do each time that there is a new world. */
export function play(page) {
  const { connection, town, camera, look } = page;
  const [menus, held] = [new Menus(connection, town), /** @type {Set<string>} */ (new Set())];
  /** @type {number | undefined} */
  let me;
  Object.assign(camera, { canPan: false, scale: 24 });
  look.namesAll = true;

  async function refresh() {
    if (me === undefined) return;
    const [mind] = await Promise.all([connection.ask("mind"), menus.refresh(), page.ground?.fetchObjects()]);
    const purse = (town.world?.shows ?? []).map((name) => [name.replaceAll("_", " "), String(Math.ceil(mind.statuses[name] ?? mind.items[name] ?? 0))]);
    fill(find("purse", HTMLElement), purse, () => purse.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
    /** @type {string[][]} */
    const known = mind.beliefs.map((/** @type {any} */ belief) => [belief.text, belief.credence === "feigned" ? "your lie" : belief.source && `from ${belief.source}`]).reverse();
    fill(find("known", HTMLElement), known, () => known.map(([text, how]) => make("li", { className: "entry" }, text, how && make("small", {}, how))));
    look.chosen = menus.partner?.id ?? me;
  }
  setInterval(() => refresh().catch(() => {}), 400);

  /** @param {number[] | undefined} to */
  function walk(to) {
    if (menus.partner) void menus.open(undefined);
    connection.ask("walk", { to }).catch((error) => error.code === "busy" || toast(error));
  }

  /** Sends the player as far as the ground is open the way that the keys point, or along the wall that is in the way. */
  function steer() {
    const body = town.bodies.get(me ?? -1);
    const [x, y] = [0, 1].map((axis) => Math.sign([...held].reduce((sum, key) => sum + WAYS[key][axis], 0)));
    if (!body) return;
    const ends = [[x, y], [x, 0], [0, y]].filter(([dx, dy]) => dx || dy).map(([dx, dy]) => {
      const at = (/** @type {number} */ far) => [body.x + (dx * far) / Math.hypot(dx, dy), body.y + (dy * far) / Math.hypot(dx, dy)];
      let far = 0;
      while (far < STRIDE && page.ground?.isOpen(at(far + 0.5)[0], at(far + 0.5)[1])) far += 0.25;
      return far > 0 ? at(far) : undefined;
    });
    walk(ends.find(Boolean));
  }
  setInterval(() => held.size && steer(), 200);

  addEventListener("keydown", (event) => {
    if (event.key === "Escape") menus.back();
    if (isElsewhere(event) || event.repeat || me === undefined) return;
    const body = town.bodies.get(me);
    if (event.code in WAYS) {
      held.add(event.code);
      steer();
    } else if (event.code === "KeyE" && body) {
      menus.open(town.nearest(body, HAIL, me)).catch(toast);
    } else if (/^(Digit|Numpad)[1-9]$/.test(event.code)) {
      menus.press(Number(event.code.at(-1)));
    }
  });
  addEventListener("keyup", (event) => held.delete(event.code) && steer());
  addEventListener("blur", () => held.size && (held.clear(), steer()));
  camera.onClick = (at) => {
    const body = town.nearest(at, 0.9, me);
    if (body) menus.open(body).catch(toast);
    else if (page.ground?.isOpen(at.x, at.y)) walk([at.x, at.y]);
  };

  connection.on("line", ({ npc, text, act }) => {
    const heard = find("heard", HTMLElement);
    if (["greet", "farewell"].includes(act)) return;
    heard.append(make("li", { className: npc.id === me ? "own" : "" }, make("b", {}, `${npc.name} `), text));
    while (heard.children.length > 80) heard.firstChild?.remove();
    heard.scrollTop = heard.scrollHeight;
  });
  connection.on("addressed", ({ to, outcome }) => outcome in REBUFFS && toast(`${town.bodies.get(to.id)?.name ?? to.name} ${REBUFFS[outcome]}`));
  connection.on("learn", ({ text }) => toast(`You learn: ${text}`));
  connection.on("goal", ({ what, goal }) => what === "takes up" && toast(`${inWords(goal)}…`, 2));
  connection.on("ending", async ({ won, text }) => {
    held.clear();
    await refresh().catch(() => {});
    await announce(won ? "You have won" : "You have lost", text, "Play again", won ? "won" : "lost");
    // Starting over is an owner's business, which a player with a player's token is not allowed.
    const owner = new Connection(page.address("owner"));
    const isLetIn = await Promise.race([owner.next("hello").then(() => true), owner.next("closed").then(() => false)]);
    await (isLetIn ? owner.ask("restart").catch(toast) : toast("Only the server's owner can start the game again.", Infinity));
    owner.close();
  });

  return async (player) => {
    [me, menus.partner, menus.question] = [undefined, undefined, undefined];
    find("heard", HTMLElement).replaceChildren();
    if (!player && town.world?.brief) await announce(town.world.title, town.world.brief, "Begin");
    me = camera.follows = (player ?? (await connection.ask("join"))).id;
    await connection.ask("subscribe", { reset: true });
  };
}
