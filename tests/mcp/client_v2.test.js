// The second official client, in each revision.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { exercise } from "./support/suite.js";
import { Workspace } from "./support/workspace.js";

const modern = "2026-07-28";

for (const revision of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", modern]) {
  test(`${revision} over stdio`, async (t) => {
    const files = new Workspace(t);
    const client = new Client(
      { name: "test", version: "1" },
      revision === modern
        ? { versionNegotiation: { mode: "auto" } }
        : { supportedProtocolVersions: [revision] },
    );
    await client.connect(new StdioClientTransport(files.stdio()));
    files.closers.push(() => client.close());
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    await exercise(t, client, files);
  });
}
