// A scratch home and data folder, and running the real binary on them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const assay =
  process.env.ASSAY ?? fileURLToPath(new URL("../../../build/bin/assay", import.meta.url));

export const orders =
  "id,city,total,email\n1,Oslo,10,a@example.com\n2,Lima,20,b@example.com\n3,Oslo,12,c@example.com\n";

/** @param {string} text */
export const sha256 = (text) => createHash("sha256").update(text).digest("hex");

export class Workspace {
  /** @param {import("node:test").TestContext} test It removes the workspace when it ends. */
  constructor(test) {
    this.home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "assay-mcp-")));
    /** @type {(() => Promise<unknown>)[]} What must stop first, last one first. */
    this.closers = [];
    test.after(async () => {
      for (const close of this.closers.reverse()) {
        await close();
      }
      fs.rmSync(this.home, { recursive: true });
    });
    this.root = path.join(this.home, "data");
    this.log = path.join(this.home, "audit.jsonl");
    this.env = { HOME: this.home, DATABRIDGE_AUDIT_LOG: this.log, LOG_LEVEL: "warn" };
    this.grants = ["--root", this.root, "--workdir", this.root];
    this.write("orders.csv", orders);
    this.write("audit/good.json", '{"a": [1, 2]}\n');
    this.write("audit/copy.json", '{"a": [1, 2]}\n');
    this.write("audit/broken.json", '{"a": [1,\n 2}\n');
  }

  /** @param {string} name @returns {string} */
  path(name) {
    return path.join(this.root, name);
  }

  /** @param {string} name @param {string} text */
  write(name, text) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
    return this.path(name);
  }

  /** @param {string} name */
  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  /** The parameters of a call that would take many minutes, and that reports progress. */
  endlessCall() {
    fs.truncateSync(this.write("endless.bin", ""), 2 ** 40);
    return { name: "inspect_file", arguments: { path: "endless.bin" } };
  }

  /** @returns {{tool: string, status: string}[]} */
  loggedCalls() {
    const lines = fs.existsSync(this.log) ? fs.readFileSync(this.log, "utf8").split("\n") : [];
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** Waits until the audit log has a call with this status. @param {string} status */
  async logs(status) {
    for (let tries = 0; !this.loggedCalls().some((call) => call.status === status); ++tries) {
      assert.ok(tries < 1500, `no call was logged as ${status}`);
      await sleep(20);
    }
  }

  /** The output of a command, which must succeed. @param {string[]} args */
  run(...args) {
    const options = { env: this.env, cwd: this.home };
    return execFileSync(assay, args, { ...options, encoding: "utf8", stdio: "pipe" });
  }

  /** What a stdio client needs to start the server. */
  stdio() {
    return { command: assay, args: ["serve", ...this.grants], env: this.env };
  }
}
