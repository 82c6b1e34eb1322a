// The panel that shows one NPC's memory, ties, feelings and reasons.

/** @import { Connection } from "./connection.js" */
/** @import { Child } from "./dom.js" */
import { BAD, COOL, GOOD } from "./colours.js";
import { fill, find, inWords, make, toast } from "./dom.js";

/** @typedef {{ fact: string, fact_id: string, text: string, credence: string, source: string | null, hops: number, freshness: number }} Belief */

const TABS = /** @type {const} */ (["memory", "ties", "feelings", "reasons"]);

/** @param {Child} label @param {number} value @param {boolean} isSigned From -100 to 100, and else from 0. */
function gauge(label, value, isSigned) {
  const [bar, width] = [make("i"), Math.min(100, Math.abs(value)) / (isSigned ? 2 : 1)];
  Object.assign(bar.style, { width: `${width}%`, left: `${isSigned ? (value < 0 ? 50 - width : 50) : 0}%`, background: value < 0 ? BAD : isSigned ? GOOD : COOL });
  return make("div", { className: "gauge" }, make("span", {}, label), make("span", { className: "bar" }, bar), make("span", {}, value.toFixed(Math.abs(value) < 2 ? 1 : 0)));
}

/** @param {string} heading @param {Child[]} rows */
function section(heading, rows) {
  return rows.length ? [make("h2", {}, heading), ...rows] : [];
}

export class Inspector {
  /** @type {{ id: number, name: string } | undefined} */
  npc;
  /** @type {Map<string, number>} */
  ties = new Map();
  /** @type {typeof TABS[number]} */
  #tab = "memory";
  /** @type {any} */
  #mind;
  /** @type {string[]} */
  #reasons = [];
  /** @type {{ of: string, text: string } | undefined} How one belief came. */
  #chain;
  #panel = find("inspector", HTMLElement);
  #parts = [make("div"), make("div")];

  /**
   * @param {Connection} connection
   * @param {(name: string | undefined) => void} choose Is called to turn to another NPC, or to none.
   * @param {(belief: Belief) => void} follow Is called when a belief is clicked.
   */
  constructor(connection, choose, follow) {
    this.connection = connection;
    this.choose = choose;
    this.follow = follow;
    this.#panel.append(...this.#parts);
    connection.on("reason", ({ npc, text }) => {
      if (npc.id === this.npc?.id) this.#reasons = [...this.#reasons, text].slice(-16);
    });
    setInterval(() => this.#refresh(), 700);
  }

  /** @param {{ id: number, name: string } | undefined} npc */
  async show(npc) {
    [this.npc, this.ties, this.#mind, this.#reasons, this.#chain, this.#panel.hidden] = [npc, new Map(), undefined, [], undefined, true];
    if (!npc) return;
    // Only an NPC has reasons; an animal or a spreader is refused.
    this.#reasons = await this.connection.ask("why", { npc: npc.id }).then((why) => why.reasons, () => []);
    await this.#refresh();
  }

  async #refresh() {
    const npc = this.npc;
    try {
      const mind = npc && (await this.connection.ask("mind", { npc: npc.id }));
      if (!npc || npc !== this.npc) return;
      [this.#mind, this.ties] = [mind, new Map(Object.entries(mind.ties).map(([name, tie]) => [name, tie.level]))];
      this.#draw();
    } catch (error) {
      toast(error);
      this.choose(undefined);
    }
  }

  /** @param {Belief} belief */
  async #trace(belief) {
    this.follow(belief);
    const { chain } = await this.connection.ask("why", { npc: this.npc?.id, believes: { id: belief.fact_id } });
    const last = chain.at(-1).belief;
    const names = chain.map((/** @type {any} */ link) => link.npc.name).join(" ← ");
    this.#chain = { of: belief.fact_id, text: names + (!last ? ", who has forgotten it" : last.source ? " ← …" : ", who had it at first hand") };
    this.#draw();
  }

  /** @param {string} name */
  #person(name) {
    return make("button", { className: "link", onclick: () => this.choose(name) }, name);
  }

  /** @returns {Child[]} */
  #page() {
    const { beliefs, opinions, ties, statuses, items, bonds } = this.#mind;
    const toward = bonds.filter((/** @type {any} */ bond) => ["own", "group"].includes(bond.facet) && Math.abs(bond.value) >= 1 && bond.bond !== "introduced");
    const pages = {
      memory: () => [
        ...section("News, the freshest first", [...beliefs].sort((a, b) => b.freshness - a.freshness).map((/** @type {Belief} */ belief) => {
          const how = belief.source ? `from ${belief.source}, ${belief.hops} from a witness` : "at first hand";
          const notes = [belief.credence !== "believed" && belief.credence, how, belief.freshness >= 0.01 ? `${Math.round(100 * belief.freshness)}% fresh` : "long ago"];
          const text = make("button", { className: "link", title: "Trace this, and colour the map by it", onclick: () => this.#trace(belief).catch(toast) }, belief.text);
          return make("div", { className: "entry" }, text, make("small", {}, notes.filter(Boolean).join(" · ")), this.#chain?.of === belief.fact_id && make("small", { className: "chain" }, this.#chain.text));
        })),
        ...section("Opinions", [true, false].map((likes) => {
          const topics = Object.keys(opinions).filter((topic) => opinions[topic] === likes);
          return topics.length > 0 && make("div", { className: "entry" }, make("small", {}, likes ? "Likes" : "Dislikes"), topics.join(", "));
        }).filter(Boolean)),
      ],
      ties: () => section("Ties, from the best", Object.entries(ties).map(([name, { level, rank }]) => {
        return gauge(make("span", {}, this.#person(name), rank !== "acquaintance" && make("small", {}, ` ${rank.replace("_", " ")}`)), level, true);
      })),
      feelings: () => [
        ...section("Feelings and needs", Object.entries(statuses).filter(([, value]) => Math.abs(value) >= 1).map(([name, value]) => gauge(inWords(name), value, value < 0))),
        ...section("Toward others", toward.map((/** @type {any} */ bond) => gauge(`${inWords(bond.bond)}: ${bond.toward}`, bond.value, bond.value < 0))),
        ...section("Belongings", Object.entries(items).map(([name, count]) => make("div", { className: "row" }, make("span", {}, inWords(name)), make("span", {}, String(count))))),
      ],
      reasons: () => section("Its choices, the latest first", [...this.#reasons].reverse().map((text) => make("pre", {}, text.trim().replace(/^ {8}/gm, "").replace(/^ {12}/gm, "      ")))),
    };
    const page = pages[this.#tab]();
    return page.length ? page : [make("p", { className: "soft" }, this.#tab === "reasons" ? "Waiting for its next choice." : "Nothing yet.")];
  }

  #draw() {
    if (!this.#mind) return;
    const { name, state, goal, traits } = this.#mind;
    const about = [state !== "awake" && state, goal && `goal: ${goal.replaceAll("_", " ")}`, ...Object.values(traits).filter((value) => isNaN(value))].filter(Boolean).join(" · ");
    const tab = (/** @type {typeof TABS[number]} */ own) => make("button", { role: "tab", ariaSelected: String(own === this.#tab), onclick: () => ((this.#tab = own), requestAnimationFrame(() => this.#draw())) }, inWords(own));
    this.#panel.hidden = false;
    fill(this.#parts[0], [name, about, this.#tab], () => [
      make("div", { className: "heading" }, make("h3", {}, name), make("button", { className: "link", ariaLabel: "Close", onclick: () => this.choose(undefined) }, "✕")),
      make("p", { className: "soft" }, about),
      make("nav", { role: "tablist" }, ...TABS.map(tab)),
    ]);
    const page = this.#page();
    fill(this.#parts[1], page.map((row) => (row instanceof Node ? row.textContent : row)), () => page);
  }
}
