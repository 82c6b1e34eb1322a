// Plants a rumor in a served town, runs three minutes, and prints each NPC who hears it.
//
//   townsfolk serve town --npcs 200 --paused --fresh
//   npm ci && node examples/javascript/wolves.js
//
// A page leaves out the package `ws`, and is let in by `--allow-origin`.
import WebSocket from "ws";
import { Connection } from "../../server/viewer/connection.js";

const town = new Connection(process.argv[2] ?? "ws://127.0.0.1:8420/ws", WebSocket);
town.on("closed", () => {
  console.error("There is no connection. Is the server running?");
  process.exit(1);
});
town.on("learn", ({ npc, text, from }) => {
  if (text === "Wolves!") console.log(`${npc.name} hears Wolves! from ${from?.name ?? "nobody"}`);
});
await town.next("hello");
await town.ask("subscribe", { everyone: true, feeds: ["learn"] });
await town.ask("raise", { text: "Wolves!", witnesses: ["guard 1"], tags: { everyone: 300 } });
await town.ask("step", { ticks: 1800 });
console.log(await town.ask("digest"));
town.close();
