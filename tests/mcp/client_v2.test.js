// The second official client, in each revision and on each transport.
import { test } from "node:test";

import { connect } from "./support/client.js";
import { HttpServer, revisions } from "./support/http.js";
import { exercise } from "./support/suite.js";
import { Workspace } from "./support/workspace.js";

for (const revision of revisions) {
  for (const transport of ["stdio", "HTTP"]) {
    test(`${revision} over ${transport}`, async (t) => {
      const files = new Workspace(t);
      const server = transport === "HTTP" ? await HttpServer.start(files) : undefined;
      await exercise(t, await connect(files, revision, server), files);
    });
  }
}
