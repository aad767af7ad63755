#include "sql/sqlite/engine.hpp"

#include "sql/sqlite/checked_statement.hpp"

namespace assay::sql {
namespace {

// What to hide of a rule's result. It is learnt from the statement as anyone else would get it.
struct RuleMask {
  std::vector<bool> hidden{};
  ResultHider spans{};
};

RuleMask mask_for_rule(const JobContext& context, const QueryRequest& request) {
  CheckedStatement traced(context, request, Masking::for_tracing);
  RuleMask mask{.spans = traced.take_hider()};
  for (const Taint& taint : traced.flow().results) {
    mask.hidden.push_back(static_cast<bool>(taint));
  }
  return mask;
}

Heading heading_of(CheckedStatement& statement, const std::vector<bool>& hidden) {
  Heading heading{.columns = statement.columns(), .tables = statement.tables_read()};
  for (size_t index = 0; index < hidden.size(); ++index) {
    if (hidden[index] || statement.flow().results[index].is_whole()) {
      heading.masked_columns.push_back(statement.columns()[index]);
    }
  }
  return heading;
}

QueryReply answer(JobContext& context, const QueryRequest& request) {
  const bool hides_results = request.is_policy_rule && !context.mask().empty();
  RuleMask rule = hides_results ? mask_for_rule(context, request) : RuleMask{};
  std::vector<bool>& hidden = rule.hidden;
  CheckedStatement statement(context, request,
                             hides_results ? Masking::none : Masking::as_policy_says);
  hidden.resize(statement.columns().size());
  context.send_part(QueryPart{heading_of(statement, hidden)});

  if (request.only_compiles) {
    return {};
  }
  RowSender sender(context, request);
  try {
    statement.run([&](std::span<Value> row) {
      for (size_t index = 0; hides_results && index < row.size(); ++index) {
        row[index] = hidden[index] ? Value::of(Mask::placeholder) : row[index];
      }
      rule.spans.hide(row);
      return sender.send(row);
    });
  } catch (const Error& error) {
    if (!hides_results || error.kind() == Error::Kind::cancelled) {
      throw;
    }
    fail("the query failed on a row, and SQLite's reason may quote a masked value; run assay check "
         "with --no-mask to see it");
  }
  QueryReply reply = sender.finish();
  reply.warnings = statement.warnings();
  reply.masked_spans = statement.span_count();
  return reply;
}

} // namespace

const QueryJob sqlite_query_job{"sqlite_query", answer};

} // namespace assay::sql
