// A server in an empty folder, and Chromium to look at it with. TOWNSFOLK names the program, and CHROMIUM the browser.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import WebSocket from "ws";
import { Connection } from "../../server/viewer/connection.js";

/** Starts the program with these words. `owner` is a connection to it, and `stop` ends both. */
export async function serve(...words) {
  const folder = mkdtempSync(join(tmpdir(), "townsfolk-"));
  const child = spawn(process.env.TOWNSFOLK, [...words, "--port", "0", "--json"], { cwd: folder, stdio: ["ignore", "pipe", "pipe"] });
  let complaint = "";
  child.stderr.on("data", (text) => (complaint += text));
  const ended = once(child, "close");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended.then(() => Promise.reject(new Error(complaint)))]);
  const links = JSON.parse(line);
  const owner = new Connection(links.socket, WebSocket);
  await owner.next("hello");
  const stop = async () => {
    owner.close();
    child.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true });
  };
  return { ...links, owner, stop };
}

/** A browser that can look up no name, and so reaches nothing but the servers that are started here. */
export function launch() {
  const name = process.env.CHROMIUM ?? "chromium";
  const executablePath = process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync) ?? name;
  return chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}

/** Opens a page. `faults` gathers whatever it throws or complains of, and `sent` its commands. */
export async function visit(browser, url) {
  const [page, faults, sent] = [await browser.newPage({ viewport: { width: 1440, height: 860 } }), [], []];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload))));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.setDefaultTimeout(20_000);
  await page.goto(url);
  return { page, faults, sent };
}
