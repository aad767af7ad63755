// A scratch home and data folder, and running the real binary on them.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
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

  /** The output of a command, which must succeed. @param {string[]} args */
  run(...args) {
    return execFileSync(assay, args, { env: this.env, cwd: this.home, encoding: "utf8" });
  }

  /** What a stdio client needs to start the server. */
  stdio() {
    return { command: assay, args: ["serve", ...this.grants], env: this.env };
  }
}
