// The manual's install lines, the npm package and the MCP bundle.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Workspace } from "../support/workspace.js";
import {
  bundle,
  npmPackage,
  repository,
  run,
  start,
  tarball,
  unpack,
  useEachPart,
} from "./support.js";

/** With npm offline, nothing can come from a registry. @param {Workspace} files */
const offline = (files) => ({
  ...files.env,
  PATH: `${process.env.PATH}`,
  npm_config_offline: "true",
  npm_config_prefix: `${files.home}/.local`,
});

for (const program of ["tar", "npm"]) {
  test(`the manual's line for ${program} installs Assay`, async (t) => {
    const files = new Workspace(t);
    for (const file of [tarball, npmPackage]) {
      fs.symlinkSync(file, path.join(files.home, path.basename(file)));
    }
    const line = fs
      .readFileSync(`${repository}/docs/install.md`, "utf8")
      .split("\n")
      .find((text) => new RegExp(`^(mkdir .* && )?${program} `).test(text));
    run(["sh", "-c", `umask 002 && ${line}`], { cwd: files.home, env: offline(files) });
    const command = `${files.home}/.local/bin/assay`;
    await useEachPart(await start(files, { ...files.stdio(), command }), files);
  });
}

test("npx starts the server as --print-config says", async (t) => {
  const files = new Workspace(t);
  const serve = [`${unpack(files.home)}/bin/assay`, "serve", ...files.grants];
  const printed = run([...serve, "--print-config", "cursor", "--npx", npmPackage], {
    env: files.env,
  });
  const entry = JSON.parse(printed).mcpServers.assay;
  assert.equal(entry.command, "npx");
  const env = { ...offline(files), ...entry.env };
  await useEachPart(await start(files, { ...entry, env }), files);
});

test("the MCP bundle is valid, and starts the server as its manifest says", async (t) => {
  const files = new Workspace(t);
  const folder = `${files.home}/bundle`;
  run(["mcpb", "unpack", bundle, folder]);
  run(["mcpb", "validate", `${folder}/manifest.json`]);
  const manifest = fs
    .readFileSync(`${folder}/manifest.json`, "utf8")
    .replaceAll("${__dirname}", folder)
    .replaceAll("${user_config.root}", files.root);
  const entry = JSON.parse(manifest).server.mcp_config;
  await useEachPart(await start(files, { ...entry, env: files.env }), files);
});
