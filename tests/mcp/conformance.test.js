// The scenarios of the official conformance suite that fit any server.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { HttpServer, modern } from "./support/http.js";
import { Workspace } from "./support/workspace.js";

const common = [
  "tools-list",
  "prompts-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const scenarios = {
  "2025-11-25": [...common, "server-initialize", "ping"],
  [modern]: [...common, "http-header-validation", "caching", "server-stateless"],
};

/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

test("conformance", async (t) => {
  const files = new Workspace(t);
  const server = await HttpServer.start(files);
  for (const [revision, names] of Object.entries(scenarios)) {
    for (const name of names) {
      await t.test(`${name} in ${revision}`, () => {
        const args = [
          ...[beside("node_modules/.bin/conformance"), "server", "--url", server.url.href],
          ...["--scenario", name, "--spec-version", revision],
          ...["--expected-failures", beside("expected-failures.yml")],
        ];
        const run = spawnSync(process.execPath, args, { cwd: files.home, encoding: "utf8" });
        assert.equal(run.status, 0, run.stdout + run.stderr);
        assert.match(run.stdout, /Passed: [1-9]/);
      });
    }
  }
});
