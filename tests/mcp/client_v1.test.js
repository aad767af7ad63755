// The first official client, which knows only the handshake.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { exercise } from "./support/suite.js";
import { Workspace } from "./support/workspace.js";

test("stdio", async (t) => {
  const files = new Workspace(t);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport(files.stdio()));
  files.closers.push(() => client.close());
  assert.equal(client.getServerVersion()?.name, "assay");
  assert.deepEqual(await client.ping(), {});
  await exercise(t, client, files);
});
