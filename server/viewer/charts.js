// The live charts: who has heard what, and how much talk there is.

/** @import { Message } from "./connection.js" */
import { SERIES } from "./colours.js";
import { dot, easel, fill, find, make } from "./dom.js";

/** How many samples are kept, how many facts are listed, and over how many samples a rate is taken. */
const KEPT = 300, LISTED = 6, SMOOTHING = 10;

/** @param {HTMLCanvasElement} canvas @param {number[]} times @param {{ colour: string, values: number[] }[]} lines */
function plot(canvas, times, lines) {
  const [context, width, height] = easel(canvas);
  const [most, span] = [Math.max(1, ...lines.flatMap((line) => line.values)), Math.max(1, times[times.length - 1] - times[0])];
  context.clearRect(0, 0, width, height);
  context.fillStyle = "#2b3340";
  for (const y of [12, height - 1]) context.fillRect(0, y, width, 1);
  Object.assign(context, { fillStyle: "#98a1b0", font: "10px system-ui, sans-serif", textAlign: "left" }).fillText(Math.round(most).toLocaleString(), 0, 9);
  Object.assign(context, { textAlign: "right" }).fillText(`the last ${span < 120 ? `${Math.round(span)} s` : `${Math.round(span / 60)} min`}`, width, 9);
  for (const { colour, values } of [...lines].reverse()) {
    context.beginPath();
    values.forEach((value, at) => context.lineTo(((times[at] - times[0]) / span) * width, height - 2 - (value / most) * (height - 16)));
    Object.assign(context, { strokeStyle: colour, lineWidth: 1.75, lineJoin: "round" }).stroke();
  }
}

export class Charts {
  /** @type {{ seconds: number, stats: Message }[]} */
  samples = [];

  /** @param {(fact: string) => void} follow Is called when a fact is clicked. */
  constructor(follow) {
    this.follow = follow;
  }

  /** @param {Message} stats @param {number} seconds @param {string | undefined} followed */
  add(stats, seconds, followed) {
    const samples = (this.samples = [...this.samples.filter((sample) => sample.seconds < seconds), { seconds, stats }].slice(-KEPT));
    const times = samples.map((sample) => sample.seconds);
    /** @type {[string, number][]} */
    const ranked = Object.entries(stats.reached);
    const facts = ranked.sort((a, b) => Number(b[0] === followed) - Number(a[0] === followed) || b[1] - a[1]).slice(0, LISTED);
    plot(find("reach", HTMLCanvasElement), times, facts.map(([fact], at) => ({ colour: SERIES[at], values: samples.map((sample) => sample.stats.reached[fact] ?? 0) })));
    fill(find("facts", HTMLElement), [facts, followed], () => facts.map(([fact, count], at) => {
      const name = make("button", { className: "link", ariaCurrent: String(fact === followed), title: "Colour the map by this", onclick: () => this.follow(fact) }, fact);
      return make("li", { className: "row" }, dot(SERIES[at]), name, make("span", {}, count.toLocaleString()));
    }));

    const rates = [["conversations", "conversations"], ["tellings", "tellings of news"]].map(([key, label], at) => ({
      label,
      colour: SERIES[at + 1],
      values: samples.map((sample, index) => {
        const earlier = samples[Math.max(0, index - SMOOTHING)];
        return (60 * (sample.stats[key] - earlier.stats[key])) / (sample.seconds - earlier.seconds || 1);
      }),
    }));
    plot(find("rates", HTMLCanvasElement), times, rates);
    fill(find("totals", HTMLElement), seconds, () => rates.map(({ label, colour, values }) => {
      return make("li", { className: "row" }, dot(colour), make("span", {}, label), make("span", {}, Math.round(values.at(-1) ?? 0).toLocaleString()));
    }));
  }
}
