// The viewer and the games in Chromium, by clicks and keys. PICTURES names a folder for screenshots.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, serve, visit } from "./served.js";

const browser = await launch();
after(() => browser.close());

/** Tries a check until it holds, since the page works through its messages at its own pace. */
async function eventually(check, tries = 150) {
  try {
    return await check();
  } catch (error) {
    if (!tries) throw error;
    return sleep(200).then(() => eventually(check, tries - 1));
  }
}

/** The clock stands, and moves only as the test says, unless it lets it run. */
async function open(context, link, ...words) {
  const server = await serve(...words, "--paused");
  const { page, faults, sent } = await visit(browser, server[link]);
  context.after(async () => {
    await page.close();
    await server.stop();
    assert.deepEqual(faults, []);
  });
  const { owner } = server;
  const where = async (npc) => (await owner.ask("find", { npc })).at;
  const run = async (seconds) => {
    for (let second = 0; second < seconds; second++) await owner.ask("step", { ticks: 10 });
  };
  const pixel = async ([x, y]) => {
    const view = () => page.getAttribute("#map", "data-view");
    await eventually(async () => assert.equal(await view(), await sleep(400).then(view)));
    const [left, top, scale] = (await view()).split(",").map(Number);
    return [720 + (x - left) * scale, 430 + (y - top) * scale];
  };
  return {
    page, owner, where, run, pixel,
    /** Does something, and waits until the page has sent this command for it. */
    act: async (type, action) => {
      const count = () => sent.filter((command) => command.type === type).length;
      const before = count();
      await action();
      await eventually(() => assert.ok(count() > before, `no ${type} was sent`));
      await sleep(50);
    },
    click: async (npc) => page.mouse.click(...(await pixel(await where(npc)))),
    picture: (name) => process.env.PICTURES && page.screenshot({ path: `${process.env.PICTURES}/${name}.png` }),
    /** Steps until the page shows this. */
    until: async (locator) => {
      for (let turn = 0; turn < 400 && !(await locator.isVisible()); turn++) await Promise.all([run(1), sleep(25)]);
      assert.ok(await locator.isVisible(), `${locator} never came`);
    },
  };
}

/** How many pixels of the map have the yellow or orange of one who has heard. */
const orange = (page) => page.evaluate(() => {
  const canvas = document.getElementById("map");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && red > 220 && data[at + 2] < 66).length;
});

test("a planted rumor spreads over the map, and an NPC shows from whom it heard", async (context) => {
  const { page, owner, run, click, picture } = await open(context, "viewer", "serve", "town", "--npcs", "250");
  const text = "The king is coming to town";
  await page.getByText(/\d+ of 250 on screen/).waitFor();
  await run(60);
  await page.fill("#sought", "guard 1");
  await page.keyboard.press("Enter");
  await page.locator("#inspector").getByText("guard 1").first().waitFor();
  await page.keyboard.press("Escape");
  await page.fill("#rumor", text);
  await page.keyboard.press("Enter");
  await click("guard 1");
  await page.getByText("Planted").waitFor();
  await run(1);
  await eventually(async () => assert.ok((await orange(page)) > 0));
  const [before, believers] = [await orange(page), async () => {
    const beliefs = await Promise.all(Array.from({ length: 250 }, (_, npc) => owner.ask("knows", { npc, fact: { text } })));
    return beliefs.flatMap((belief, npc) => (belief ? [{ npc, ...belief }] : []));
  }];
  assert.equal((await believers()).length, 1);
  await run(270);
  const heard = await believers();
  assert.ok(heard.length > 20, `${heard.length} have heard`);
  await page.getByText("5:31 run").waitFor();
  await eventually(async () => {
    assert.ok((await orange(page)) > 5 * before, `${before} orange pixels, then ${await orange(page)}`);
    const shown = Number((await page.locator("#facts li", { hasText: text }).innerText()).match(/\d+/)[0]);
    assert.ok(shown >= heard.length && shown <= 250, `the chart says ${shown} of ${heard.length}`);
  });

  const last = heard.toSorted((a, b) => a.hops - b.hops).at(-1);
  const { name } = await owner.ask("find", { npc: last.npc });
  await page.fill("#sought", name);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await click(name);
  const inspector = page.locator("#inspector");
  await inspector.getByRole("heading", { name, exact: true }).waitFor();
  await inspector.locator(".entry", { hasText: text }).getByText(last.source).first().waitFor();
  await owner.ask("step", { ticks: 10 });
  await sleep(300);
  await picture("viewer");
  const mind = await owner.ask("mind", { npc: name });
  await inspector.getByRole("tab", { name: "Ties" }).click();
  await inspector.getByText(Object.keys(mind.ties)[0], { exact: true }).first().waitFor();
  await picture("ties");
  await inspector.getByRole("tab", { name: "Feelings" }).click();
  await picture("feelings");
  await inspector.getByRole("tab", { name: "Reasons" }).click();
  await run(60);
  await inspector.locator("pre").first().waitFor();
  for (const scheme of ["Community", "Mood", "Reputation"]) {
    await page.getByRole("radio", { name: scheme }).click();
    await sleep(300);
    await run(2);
    await sleep(300);
    await picture(scheme.toLowerCase());
  }
});

test("the map pans and zooms, the clock steps and runs, and a world's text stays text", async (context) => {
  const { page, owner, act } = await open(context, "viewer", "serve", "town", "--npcs", "2000");
  const view = async () => (await sleep(200), (await page.getAttribute("#map", "data-view")).split(",").map(Number));
  await page.getByText(/of 2,000 on screen/).waitFor();
  const [x, , scale] = await view();
  await page.mouse.move(800, 500);
  await page.mouse.down();
  await page.mouse.move(620, 500, { steps: 3 });
  await page.mouse.up();
  await eventually(async () => assert.ok(Math.abs((await view())[0] - x - 180 / scale) < 0.1));
  await page.mouse.wheel(0, -300);
  await eventually(async () => assert.ok((await view())[2] > scale));

  
  await act("step", () => page.click("#step"));
  const [answer] = await Promise.all([owner.next("result"), owner.ask("ping")]);
  assert.equal(answer.tick, 1);
  await Promise.all([owner.next("clock", ({ paused }) => !paused), page.click("#pause")]);

  const name = "<img src=x onerror=alert(1)>";
  await owner.ask("spawn", { name });
  await owner.ask("raise", { text: "<script>throw 1</script>", witnesses: [name] });
  await page.fill("#sought", name);
  await page.keyboard.press("Enter");
  await page.locator("#inspector").getByText("<script>throw 1</script>").waitFor();
  assert.equal(await page.locator("#inspector :is(img, script)").count(), 0);
});

/** Picks a line of the menu by its number key, or by a click if it has none. */
async function choose(page, label) {
  const button = page.locator("#talk").getByRole("button", { name: label }).first();
  const key = (await button.innerText()).match(/^\d/)?.[0];
  await (key ? page.keyboard.press(key) : button.click());
}

/** Walks up to someone by clicks on the ground, and opens the menu by a click on them. */
async function approach({ page, run, where, pixel, click, act }, name, ...way) {
  for (const point of way) {
    await act("walk", async () => page.mouse.click(...(await pixel(point))));
    await run(6);
  }
  assert.ok((await pixel(await where(name))).every((at) => at > 0));
  await click(name);
  await page.locator("#talk").getByRole("heading", { name }).waitFor();
}

async function say({ page, run, act }, ...labels) {
  await act("say", async () => {
    for (const label of labels) await choose(page, label);
  });
  await run(14);
}

test("stolen-ring is won by clicks and keys", async (context) => {
  const table = await open(context, "play", "play", "stolen-ring");
  const { page, run, where, picture, until } = table;
  await page.getByText("You are Phil").waitFor();
  await picture("brief");
  await page.keyboard.press("Enter");
  await page.locator("#purse dd").first().waitFor();
  await run(2);

  const [x] = await where("Phil");
  await sleep(300);
  await table.act("walk", () => page.keyboard.down("d"));
  await run(1);
  await page.keyboard.up("d");
  assert.ok((await where("Phil"))[0] > x + 1, "D walks east");

  await approach(table, "Jessica", [22.5, 8.5], [28.9, 6.2]);
  for (const topic of ["Dancing", "Poetry", "Sailing", "Dancing"]) await say(table, "Say you like", topic);
  await say(table, "Ask for…", "Ring");
  await page.locator("#known").getByText("Hannah has the ring").waitFor();
  await picture("ring");
  await say(table, "Ask for a good word");
  await run(30);
  await approach(table, "Hannah", [24.5, 14.5], [19.5, 15.5]);
  await choose(page, "Ask for the ring");
  await until(page.getByText("You have won"));
  await picture("won");
});

test("stolen-ring is lost by an accusation, and can be played again", async (context) => {
  const table = await open(context, "play", "play", "stolen-ring");
  const { page, owner, run, picture, until } = table;
  await page.getByRole("button", { name: "Begin" }).click();
  await page.locator("#purse dd").first().waitFor();
  await run(2);
  await approach(table, "Hannah", [16.5, 15.5]);
  await page.getByLabel("Aggressively").check();
  await choose(page, "Accuse of the theft");
  await until(page.getByText("You have lost"));
  await picture("lost");
  const [again] = await Promise.all([owner.next("world"), page.getByRole("button", { name: "Play again" }).click()]);
  assert.equal(again.tick, 0);
});

test("a relic is taken and delivered by keys", async (context) => {
  const { page, until, picture } = await open(context, "play", "play", "relics");
  await page.getByRole("button", { name: "Begin" }).click();
  await page.getByRole("button", { name: "Take the nearest relic" }).waitFor();
  await page.keyboard.press("1");
  await until(page.getByRole("button", { name: "Bring them to the temple" }));
  await picture("relics");
  await page.keyboard.press("2");
  await until(page.locator("#purse dt:text-is('delivered') + dd:text-is('1')"));
});
