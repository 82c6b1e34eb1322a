// A player's menus: what to say to someone, how to answer them, and what else to do. Each option has a number key.

/** @import { Connection, Message } from "./connection.js" */
/** @import { Town } from "./town.js" */
import { fill, find, inWords, make, toast } from "./dom.js";

/** @typedef {{ label: string, take: () => unknown }} Option */
/** @typedef {{ label: string, what: Record<string, unknown> }} Saying */

/** The sorts of saying that have a menu of their own. */
const SORTS = { ask_for: "Ask for…", ask_about: "Ask about…", tell: "Tell…", like: "Say you like…", dislike: "Say you dislike…" };
/** @type {Record<string, string>} */
const ANSWERS = { positive: "Take it well", neutral: "Shrug it off", negative: "Take it badly", answer: "Say what you know", withhold: "Keep it to yourself" };

/** @param {Option[]} options @param {boolean} hasKeys */
function list(options, hasKeys) {
  const button = (/** @type {Option} */ { label, take }, /** @type {number} */ at) => make("button", { onclick: take }, hasKeys && at < 9 && make("kbd", {}, String(at + 1)), label);
  return make("div", { className: "options" }, ...options.map(button));
}

export class Menus {
  /** @type {{ id: number, name: string } | undefined} The one who is being spoken to. */
  partner;
  /** @type {Message | undefined} */
  question;
  /** @type {{ sayings: Saying[], goals: string[], is_bound: boolean }} */
  #choices = { sayings: [], goals: [], is_bound: false };
  /** @type {string | undefined} */
  #sort;
  /** @type {Option[]} Those that the number keys take. */
  #keyed = [];
  #manner = ["Aggressively", "Interrupt"].map((name) => make("input", { type: "checkbox", name, checked: name === "Interrupt" }));

  /** @param {Connection} connection @param {Town} town */
  constructor(connection, town) {
    this.connection = connection;
    this.town = town;
    connection.on("question", (question) => ((this.question = question), this.#draw()));
    connection.on("decided", ({ question }) => {
      if (question === this.question?.question) this.question = undefined;
      this.#draw();
    });
  }

  /** @param {{ id: number, name: string } | undefined} partner */
  async open(partner) {
    [this.partner, this.#sort, this.#choices.sayings] = [partner, undefined, []];
    await this.refresh();
  }

  back() {
    if (this.#sort) this.#enter(undefined);
    else this.open(undefined).catch(toast);
  }

  /** @param {number} number From 1. */
  press(number) {
    this.#keyed[number - 1]?.take();
  }

  async refresh() {
    const partner = this.partner;
    // One who has left the world can no longer be spoken to.
    const choices = await this.connection.ask("choices", { to: partner?.id }).catch(() => ((this.partner = undefined), this.#choices));
    if (partner === this.partner) this.#choices = choices;
    this.#draw();
  }

  /** @param {string | undefined} sort */
  #enter(sort) {
    this.#sort = sort;
    this.#draw();
    requestAnimationFrame(() => this.#draw());
  }

  /** @param {unknown} what */
  #say(what) {
    const [aggressive, interrupt] = this.#manner.map((box) => box.checked);
    this.connection.ask("say", { to: this.partner?.id, what, aggressive, interrupt }).catch(toast);
    this.#enter(undefined);
  }

  #lies() {
    const text = make("input", { required: true, maxLength: 200, placeholder: "Anything at all", ariaLabel: "The lie" });
    const people = [...this.town.bodies.values()].slice(0, 200).map(({ id, name }) => make("option", { value: String(id) }, name));
    const deeds = (this.town.world?.content.deeds ?? []).map((deed) => make("option", { value: deed }, deed.replaceAll("_", " ")));
    const [by, deed] = [make("select", { ariaLabel: "Who did it" }, ...people), make("select", { ariaLabel: "What they did" }, ...deeds)];
    const form = (/** @type {() => unknown} */ lie, /** @type {string} */ label, /** @type {Node[]} */ ...fields) => {
      return make("form", { onsubmit: (event) => (event.preventDefault(), this.#say({ lie: lie() })) }, ...fields, make("button", {}, label));
    };
    const accusation = deeds.length > 0 && form(() => ({ deed: deed.value, by: Number(by.value) }), "Say they did it", by, deed);
    return make("div", { className: "options" }, form(() => ({ text: text.value }), "Say it", text), accusation);
  }

  /** @returns {Option[]} */
  #sayings() {
    const of = (/** @type {string} */ sort) => this.#choices.sayings.filter(({ what }) => sort in what).map(({ label, what }) => ({ label: inWords(label), take: () => this.#say(what) }));
    if (this.#sort) return [...of(this.#sort), { label: "Back", take: () => this.back() }];
    const sorts = [...Object.entries(SORTS), ["exchange", "Do…"]].filter(([sort]) => of(sort).length > (sort === "exchange" ? 5 : 0));
    const menus = [...sorts, ["lie", "Lie…"]].map(([sort, label]) => ({ label, take: () => this.#enter(sort) }));
    return [...menus, ...(of("exchange").length > 5 ? [] : of("exchange"))];
  }

  #draw() {
    const { question, partner } = this;
    /** @type {Option[]} */
    const answers = (question?.options ?? []).map((/** @type {{ name: string }} */ { name }, /** @type {number} */ choice) => {
      return { label: ANSWERS[name] ?? inWords(name), take: () => this.connection.ask("answer", { question: question?.question, choice }).catch(toast) };
    });
    const sayings = partner && !this.#choices.is_bound ? this.#sayings() : [];
    const goals = (this.#choices.is_bound ? [] : this.#choices.goals).map((goal) => ({ label: inWords(goal), take: () => this.connection.ask("pursue", { goal }).catch(toast) }));
    this.#keyed = [answers, sayings, goals].find((options) => options.length) ?? [];
    const show = (/** @type {string} */ id, /** @type {Option[]} */ options, /** @type {unknown} */ state, /** @type {() => (Node | false)[]} */ above) => {
      const [panel, hasKeys] = [find(id, HTMLElement), options === this.#keyed];
      panel.hidden = !options.length;
      fill(panel, [state, hasKeys, options.map((option) => option.label)], () => [...above(), list(options, hasKeys)]);
    };
    show("question", answers, question?.question, () => [make("h2", {}, "Your answer"), make("p", {}, inWords(question?.about ?? ""))]);
    show("talk", sayings, [partner?.id, this.#sort], () => [
      make("div", { className: "heading" }, make("h3", {}, partner?.name), make("button", { className: "link", ariaLabel: "Close", onclick: () => this.open(undefined) }, "✕")),
      make("div", { className: "manner" }, ...this.#manner.map((box) => make("label", {}, box, box.name))),
      this.#sort === "lie" && this.#lies(),
    ]);
    show("deeds", goals, null, () => [make("h2", {}, "You could")]);
  }
}
