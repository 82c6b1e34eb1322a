// The viewer as an owner has it: the clock, the colours, rumors, charts and minds.

/** @import { Page } from "./main.js" */
/** @import { Scheme } from "./colours.js" */
import { Charts } from "./charts.js";
import { LEGENDS } from "./colours.js";
import { dot, fill, find, inWords, isElsewhere, make, toast } from "./dom.js";
import { Inspector } from "./inspector.js";

const SPEEDS = [0.25, 0.5, 1, 2, 5, 10, 20, 50];
/** The most bodies that are drawn, and the pixels beyond the screen in which they are known of. */
const LIMIT = 4000, MARGIN = 120;
/** A planted rumor is rare news, which all care for. */
const TAGS = { everyone: 300 };

/** @param {Page} page @returns {() => Promise<void>} What to do each time that there is a new world. */
export function watch({ connection, town, camera, look, canvas }) {
  /** @type {{ label: string, key: string, which: unknown } | undefined} The news that colours the map. */
  let rumor;
  /** @type {string | undefined} A rumor that waits for a click on the map. */
  let seed;
  let [subscribed, isFirst] = ["", true];

  const charts = new Charts((fact) => followFact(fact));
  const inspector = new Inspector(connection, (name) => void choose(name, true), (belief) => {
    const isEvent = town.world?.content.events.includes(belief.fact);
    follow({ label: belief.text, key: isEvent || belief.fact === belief.text ? belief.fact : belief.fact_id, which: isEvent ? belief.fact : { id: belief.fact_id } });
  });

  /** @param {NonNullable<typeof rumor>} news */
  function follow(news) {
    [rumor, look.scheme] = [news, "rumor"];
  }

  /** @param {string} fact The name of an event, or the text of a rumor. */
  function followFact(fact) {
    follow({ label: fact, key: fact, which: town.world?.content.events.includes(fact) ? fact : { text: fact } });
  }

  /** @param {string | number | undefined} npc @param {boolean} goesThere */
  async function choose(npc, goesThere) {
    const found = npc === undefined ? undefined : await connection.ask("find", { npc }).catch(toast);
    [look.chosen, camera.follows] = [found?.id, goesThere ? found?.id : undefined];
    if (found && goesThere) {
      camera.scale = Math.max(camera.scale, 18);
      camera.moveTo(found.at[0], found.at[1]);
    }
    await inspector.show(found);
  }

  /** @param {string} text @param {Record<string, unknown>} whom */
  async function plant(text, whom) {
    await connection.ask("raise", { text, tags: TAGS, ...whom });
    followFact(text);
    find("rumor", HTMLInputElement).value = "";
    toast(town.clock.paused ? "Planted. It spreads once the clock runs." : "Planted.", 2);
  }

  function update() {
    const { scheme } = look;
    const tint = { role: undefined, community: "community", mood: "mood", rumor: rumor && { fact: rumor.which }, reputation: inspector.npc && { reputation: inspector.npc.id } }[scheme];
    const feeds = ["patch", "stats", "learn", ...(camera.scale >= 7 ? ["line"] : [])];
    const subscription = { area: camera.area(MARGIN).map((edge) => Math.round(edge / 2) * 2), npcs: inspector.npc ? [inspector.npc.id] : [], limit: LIMIT, feeds, tint };
    if (town.world && JSON.stringify(subscription) !== subscribed) {
      if (JSON.stringify(tint) !== JSON.stringify(subscribed && JSON.parse(subscribed).tint)) town.bodies.forEach((body) => (body.tint = undefined));
      connection.ask("subscribe", { ...subscription, reset: !subscribed }).catch(() => (subscribed = ""));
      subscribed = JSON.stringify(subscription);
    }
    look.ties = inspector.ties;
    canvas.classList.toggle("aiming", seed !== undefined);
    const subject = { role: "", community: "", mood: "", rumor: rumor ? `“${rumor.label}”` : "Plant a rumor, or pick one below.", reputation: inspector.npc ? `What all think of ${inspector.npc.name}` : "Click someone." }[scheme];
    fill(find("legend", HTMLElement), [scheme, subject], () => [subject, subject && make("br"), ...LEGENDS[scheme].flatMap(([colour, meaning]) => [make("span", {}, dot(colour), meaning), " "])]);
    fill(find("tints", HTMLElement), scheme, () => /** @type {Scheme[]} */ (Object.keys(LEGENDS)).map((own) => {
      return make("button", { role: "radio", ariaChecked: String(own === scheme), onclick: () => (look.scheme = own) }, inWords(own));
    }));
  }
  setInterval(update, 100);

  const [pause, step, speed] = [find("pause", HTMLButtonElement), find("step", HTMLButtonElement), find("speed", HTMLSelectElement)];
  pause.onclick = () => connection.ask("pause", { paused: !town.clock.paused }).catch(toast);
  step.onclick = () => connection.ask("step").catch(toast);
  speed.onchange = () => connection.ask("speed", { speed: Number(speed.value) }).catch(toast);
  connection.on("clock", (clock) => {
    [pause.textContent, step.disabled] = [clock.paused ? "Run" : "Pause", !clock.paused];
    const speeds = [...new Set([...SPEEDS, clock.speed])].sort((a, b) => a - b);
    fill(speed, clock.speed, () => speeds.map((own) => make("option", { value: String(own), selected: own === clock.speed }, `${own}×`)));
    if (clock.stopped) toast(`The run has stopped: ${clock.stopped}`);
  });
  connection.on("stats", (stats) => charts.add(stats, stats.tick * (town.world?.tick_seconds ?? 0), rumor?.key));
  connection.on("learn", ({ npc, from, fact, fact_id }) => {
    if (look.scheme === "rumor" && [fact, fact_id].includes(rumor?.key)) town.ripples.push({ to: npc.id, from: from?.id, when: performance.now() });
  });

  find("search", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    void choose(find("sought", HTMLInputElement).value.trim() || undefined, true);
  };
  find("plant", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    const text = find("rumor", HTMLInputElement).value.trim();
    if (inspector.npc || !town.world?.size) return void plant(text, inspector.npc ? { witnesses: [inspector.npc.id] } : {}).catch(toast);
    seed = text;
    toast("Now click the one who hears it first.", Infinity);
  };
  camera.onClick = (at) => {
    const [body, text] = [town.nearest(at, seed ? Infinity : Math.max(0.8, 12 / camera.scale)), seed];
    seed = undefined;
    if (text) plant(text, body ? { witnesses: [body.id] } : {}).catch(toast);
    else void choose(body?.id, false);
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") [seed] = [void toast("", 0), void choose(undefined, false)];
    if (isElsewhere(event)) return;
    const [x, y] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [0, 0];
    if (x || y) camera.follows = undefined;
    camera.moveTo(camera.x + (60 * x) / camera.scale, camera.y + (60 * y) / camera.scale);
    camera.zoom({ "+": 1.25, "=": 1.25, "-": 0.8 }[event.key] ?? 1);
    if (event.key === " " && !(event.target instanceof HTMLButtonElement)) pause.click();
  });

  return async () => {
    const name = inspector.npc?.name;
    [subscribed, rumor, charts.samples] = ["", undefined, []];
    if (isFirst) {
      // The middle of a district, and not of four.
      const [x, y] = camera.size.map((side, axis) => (Math.floor(side / 2 / (town.world?.district?.[axis] ?? Infinity)) + 0.5) * (town.world?.district?.[axis] ?? side));
      [camera.scale, isFirst] = [Math.max(camera.widest, town.world?.has_walls ? 18 : 8), false];
      camera.moveTo(x, y);
    }
    if (!town.world?.size) toast("This world has no space to draw: its contacts come from a trace or a graph.", Infinity);
    await choose(name, false);
  };
}
