// The CPU time of the page's main thread for each frame, messages and layout included, while the town runs.

import { setTimeout as sleep } from "node:timers/promises";
import { launch, serve, visit } from "../../tests/browser/served.js";

async function measure(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  await sleep(3000);
  const before = await spent();
  await page.evaluate(async () => {
    for (let frame = 0; frame < 400; frame++) await new Promise(requestAnimationFrame);
  });
  const ms = (1000 * ((await spent()) - before)) / 400;
  return { ms, drawn: parseInt((await page.innerText("#frame")).replaceAll(",", "")) };
}

const [browser, views] = [await launch(), {}];
for (const [name, npcs] of [["small", "2000"], ["large", "100000"]]) {
  const server = await serve("serve", "town", "--npcs", npcs);
  await server.owner.ask("skip", { seconds: 60 });
  const { page } = await visit(browser, server.viewer);
  views[name] = await measure(page);
  if (name === "large") {
    await page.mouse.move(720, 430);
    await page.mouse.wheel(0, 9000);
    views.whole = await measure(page);
  }
  await page.close();
  await server.stop();
}
await browser.close();
console.log(JSON.stringify(views));
