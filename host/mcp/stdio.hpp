#pragma once

namespace assay {
class Host;
} // namespace assay

namespace assay::mcp {

// Serves one client on standard input and output, until that input ends or a signal comes.
void serve_stdio(Host& host);

} // namespace assay::mcp
