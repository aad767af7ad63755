// The .deb, and a fresh clone.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Workspace } from "../support/workspace.js";
import { deb, repository, run, start, useEachPart } from "./support.js";

const skip = process.env.ASSAY_PACKAGES !== "debian" && "only Debian 12 makes the .deb";

test("apt can install the .deb, and what it holds runs the demo", { skip }, async (t) => {
  const files = new Workspace(t);
  run(["apt-get", "install", "--simulate", deb]);
  run(["dpkg-deb", "--extract", deb, files.home]);
  const command = `${files.home}/usr/bin/assay`;
  const examples = `${files.home}/usr/share/doc/assay/docs/examples`;
  assert.match(run([command, "scan", examples], { env: files.env }, 1), /refunds\.csv/);
  await useEachPart(await start(files, { ...files.stdio(), command }), files);
});

test("a clone of the last commit runs the demo", (t) => {
  const clone = `${new Workspace(t).home}/assay`;
  run(["git", "clone", "--quiet", `file://${repository}`, clone]);
  const env = { ...process.env, PATH: process.env.ASSAY_USER_PATH };
  assert.match(run([`${clone}/dev`, "demo"], { env }), /refunds\.csv.*claude mcp add assay/s);
});
