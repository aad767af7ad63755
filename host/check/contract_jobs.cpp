#include "check/contract_jobs.hpp"

#include "check/excerpts.hpp"
#include "contracts/table_file.hpp"
#include "workers/documents.hpp"

#include <atomic>

namespace assay {
namespace {

Nothing require_usable(JobContext& context, const contracts::SchemaUse& use) {
  contracts::require_usable(context, use);
  return {};
}

std::vector<contracts::SchemaOutcome> check_schema(JobContext& context,
                                                   const SchemaCheck& request) {
  const contracts::Binding& binding = request.binding;
  const Input input = context.open(binding.path, binding.reading["as"].text());
  if (input.stored().bytes().size() != request.size ||
      input.status().modified_ns != request.modified_ns) {
    fail("the file changed while it was read; try again when nothing is writing to it");
  }
  const auto present = [&](const Input* text, const std::vector<Finding>& findings) {
    return binding.shows_values && text != nullptr
               ? findings_with_excerpts(context, *identify(context.catalog(), input).format, *text,
                                        binding.reading, findings)
               : findings_as_json(findings);
  };
  auto outcomes = contracts::check_schema(context, input, binding, present);
  input.require_unchanged();
  return outcomes;
}

bool lacks_rows(JobContext& context, const RowSearch& request) {
  try {
    const auto file = contracts::TableFile::open(context, request.path, request.reading);
    const size_t tables = file->tables().size();
    std::atomic<uint64_t> rows = 0;
    for (uint32_t table = 0; table < tables && rows == 0; ++table) {
      file->scan(table, {}, [&](const assay_batch& batch) { rows += batch.rows; });
    }
    return tables > 0 && rows == 0;
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error&) {
    // A sound file need not be a table.
    context.progress();
    return false;
  }
}

} // namespace

const Job<contracts::SchemaUse, Nothing> usable_schema_job{"usable_schema", require_usable};
const Job<SchemaCheck, std::vector<contracts::SchemaOutcome>> check_schema_job{"check_schema",
                                                                               check_schema};
const Job<RowSearch, bool> lacks_rows_job{"lacks_rows", lacks_rows};

} // namespace assay
