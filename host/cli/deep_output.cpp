#include "cli/deep_output.hpp"

#include "base/text.hpp"
#include "cli/diagnostics.hpp"

namespace assay {

void write_table_findings(Terminal& terminal, const Scan& scan, const ShownPaths& shown) {
  uint64_t tables = 0;
  for (const FileResult& file : scan.files) {
    if (const Json validation = file.validation(); validation.has("tables_examined")) {
      tables += validation["tables_examined"].count();
      write_findings(terminal, shown(file.path), validation);
    }
  }
  terminal.line("{} examined", counted(tables, "table"));
}

} // namespace assay
