// What every official client must be able to do, on every transport.
import assert from "node:assert/strict";

import { caller, checks } from "./calls.js";

/**
 * @param {import("node:test").TestContext} test
 * @param {import("@modelcontextprotocol/client").Client
 *   | import("@modelcontextprotocol/sdk/client/index.js").Client} client
 * @param {import("./workspace.js").Workspace} files
 */
export async function exercise(test, client, files) {
  const { tools } = await client.listTools();

  await test.test("the list is under 22 KB", () => {
    const size = Buffer.byteLength(JSON.stringify(tools));
    assert.ok(size < 22_000, `${size} bytes`);
  });

  for (const { name } of tools) {
    await test.test(name, async () => {
      assert.ok(name in checks, `add a check of ${name} to support/calls.js`);
      await checks[name](caller(client), files);
    });
  }

  await test.test("what a model can fix is a result, and an unknown tool an error", async () => {
    const reply = await client.callTool({ name: "inspect_file", arguments: { path: "no.csv" } });
    assert.equal(reply.isError, true);
    assert.match(JSON.stringify(reply.content), /no\.csv/);
    await assert.rejects(client.callTool({ name: "no_such_tool" }), { code: -32602 });
  });

  await test.test("a long call reports progress, and stops when it is cancelled", async () => {
    const abort = new AbortController();
    const options = { signal: abort.signal, onprogress: () => abort.abort() };
    const params = files.endlessCall();
    await assert.rejects(
      "getProtocolEra" in client
        ? client.callTool(params, options)
        : client.callTool(params, undefined, options),
    );
    assert.ok(abort.signal.aborted);
    await files.logs("cancelled");
  });

  await test.test("prompts", async () => {
    const { prompts } = await client.listPrompts();
    assert.equal(prompts.length, 3);
    for (const { name } of prompts) {
      const args = { path: "orders.csv", strategy: "csv_normalize" };
      const { messages } = await client.getPrompt({ name, arguments: args });
      assert.match(JSON.stringify(messages[0].content), /orders\.csv/);
    }
  });
}
