// Every command is sent, and all that goes either way is held against the schema that the server gives.

import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { serve } from "./served.js";

test("every command and message fits the schema, and a wrong one does not", async (context) => {
  const { owner, viewer, stop } = await serve("serve", "town", "--npcs", "120", "--paused", "--set", "cue.walk.priority=1", "--set", 'game.ending.over.when="time > 100s"');
  context.after(stop);
  const schema = await (await fetch(new URL("schema.json", viewer))).json();
  const ajv = new Ajv({ validateFormats: false }).addSchema(schema, "protocol");
  const [isCommand, isMessage] = ["Command", "Message"].map((name) => ajv.getSchema(`protocol#/$defs/${name}`));
  const [sent, came] = [new Set(), []];
  owner.on("*", (message) => came.push(message));
  const ask = (type, fields = {}) => {
    assert.ok(isCommand({ type, id: 1, ...fields }), `${type}: ${JSON.stringify(fields)}`);
    sent.add(type);
    return owner.ask(type, fields);
  };

  const [npc, to] = ["guard 1", "guard 2"];
  await ask("subscribe", { everyone: true, feeds: ["patch", "line", "cue", "goal", "learn", "stats"], tint: { fact: "fire" } });
  await ask("spawn", { name: "Dee", like: "villager", at: [20, 20] });
  await ask("raise", { deed: "theft", by: "Dee", against: to, witnesses: [npc] });
  await ask("why", { npc, tie: to });
  await ask("own", { npcs: ["guard 3"] });
  await ask("place", { bodies: [["guard 3", 21, 21]] });
  await ask("meet", { pairs: [["guard 3", "Dee"]] });
  await ask("lend", { npcs: Array.from({ length: 40 }, (_, id) => id), takes: ["move", "answer", "goal", "line"], deadline: 2 });
  await ask("join", { name: "Pat" });
  await ask("walk", { to: [20, 20] });
  await ask("say", { to: "Dee", what: { lie: { text: "Wolves!" } }, interrupt: true });
  await ask("pursue", { npc, goal: "no such goal" }).then(assert.fail, ({ code }) => assert.equal(code, "invalid"));
  for (let round = 0; round < 110; round++) {
    await ask("step", { ticks: 10 });
    const open = came.findLast(({ type, options }) => type === "question" && options.length);
    if (open) await ask("answer", { question: open.question, choice: 0 }).catch(() => {});
  }
  const rest = {
    ping: {}, describe: {}, walls: { cells: [0, 0, 8, 8] }, objects: { at: [1, 1] }, find: { npc }, mind: { npc },
    knows: { npc, fact: { by: "Dee" } }, opinion: { npc, of: "Dee" }, best_rumor: { npc }, choices: { to }, digest: {},
    adjust: { npc, ties: { Dee: 5 } }, hold: { npcs: [to] }, remove: { npcs: ["Dee"] }, quit: {}, skip: { seconds: 1 },
    speed: { speed: 2 }, pause: {}, save: { slot: "one" }, load: { slot: "one" }, reload: {}, restart: {},
  };
  for (const [type, fields] of Object.entries(rest)) await ask(type, fields);
  if (!came.some(({ type }) => type === "heartbeat")) await owner.next("heartbeat");

  for (const message of came) assert.ok(isMessage(message), JSON.stringify(message).slice(0, 600));
  const missing = (name, seen) => schema.$defs[name].oneOf.map(({ properties }) => properties.type.const).filter((type) => !seen.has(type));
  assert.deepEqual(missing("Command", sent), []);
  assert.deepEqual(missing("Message", new Set(came.map(({ type }) => type))), ["hello", "lost"]);
  for (const wrong of [{ type: "find" }, { type: "step", ticks: -1 }, { type: "subscribe", feed: [] }, { type: "dance" }]) assert.ok(!isCommand(wrong));
  assert.ok(!isMessage({ type: "line", tick: 1 }));
});
