// The colour of a body under each way of tinting, and what the colours mean.

/** @import { Body } from "./town.js" */
import { ANIMAL, GUARDIAN, PLAYER } from "./town.js";

/** @typedef {"role" | "rumor" | "community" | "mood" | "reputation"} Scheme */

export const ACCENT = "#ffb454", GOOD = "#5fd0a0", BAD = "#ff7a6b", COOL = "#7cc4e8", PLAIN = "#8793a6";
/** For lines of a chart, and for communities. */
export const SERIES = [ACCENT, COOL, GOOD, "#d99cf0", BAD, "#e6e07a", "#6f8dff", "#f08fb8", "#4fd6d6", "#b5d96a", "#c9a27c", "#ffffff"];

/** @type {Record<Scheme, [string, string][]>} */
export const LEGENDS = {
  role: [["#e8e0cf", "townsfolk"], [COOL, "guardians"], [ACCENT, "players"]],
  rumor: [["#ffd23f", "just heard"], ["#e0603a", "heard"], ["#b48cff", "doubts it"], [PLAIN, "has not"]],
  community: [[SERIES[0], "a colour for each circle of friends"], [PLAIN, "in none"]],
  mood: [[GOOD, "content"], [PLAIN, "even"], [BAD, "unhappy"]],
  reputation: [[GOOD, "thinks well"], [PLAIN, "neither"], [BAD, "thinks ill"]],
};

/** @type {Map<string, string>} */
const mixtures = new Map();

/** @param {string} from @param {string} to @param {number} share */
function mix(from, to, share) {
  const key = from + to + share;
  const channel = (/** @type {number} */ at) => Math.round([from, to].map((hex) => parseInt(hex.slice(at, at + 2), 16)).reduce((a, b) => a + (b - a) * Math.min(1, share)));
  if (!mixtures.has(key)) mixtures.set(key, `rgb(${[1, 3, 5].map(channel).join(" ")})`);
  return mixtures.get(key) ?? from;
}

/** @param {Body} body @param {Scheme} scheme */
export function colour({ tint, flags }, scheme) {
  if (scheme === "role") return flags & PLAYER ? ACCENT : flags & GUARDIAN ? COOL : flags & ANIMAL ? "#c9a27c" : "#e8e0cf";
  if (scheme === "community") return tint === undefined || tint < 0 ? PLAIN : SERIES[(Math.imul(tint + 1, 0x9e3779b1) >>> 16) % SERIES.length];
  if (!tint) return PLAIN;
  if (scheme === "rumor") return tint < 0 ? "#b48cff" : mix("#e0603a", "#ffd23f", (tint - 0.3) / 0.7);
  return mix(PLAIN, tint > 0 ? GOOD : BAD, 0.3 + 1.6 * Math.abs(tint));
}
