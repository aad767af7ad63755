#include "sql/query_job.hpp"

#include "sql/checked_statement.hpp"

#include <array>

namespace assay::sql {
namespace {

constexpr size_t part_bytes = size_t{128} << 10U;

// Its kind, a word with its number or size, and any bytes.
void append_value(std::string& bytes, const Value& value) {
  const uint64_t word = value.kind == Value::Kind::integer ? static_cast<uint64_t>(value.integer)
                        : value.kind == Value::Kind::real  ? std::bit_cast<uint64_t>(value.real)
                                                           : value.text.size();
  std::array<char, 1 + sizeof word> head{static_cast<char>(value.kind)};
  std::memcpy(&head[1], &word, sizeof word);
  bytes.append(head.data(), head.size());
  if (!value.text.empty()) {
    bytes += value.text;
  }
}

// For a rule, the columns to hide are learnt from the statement as anyone else would get it.
std::vector<bool> columns_to_hide(const JobContext& context, const Message& request) {
  const CheckedStatement traced(context, request.body["sources"], request.files,
                                request.body["sql"].text(), Masking::for_tracing);
  std::vector<bool> hidden;
  for (const Mark& mark : traced.flow().results) {
    hidden.push_back(static_cast<bool>(mark));
  }
  return hidden;
}

Json heading(CheckedStatement& statement, const std::vector<bool>& hidden) {
  std::vector<std::string> masked;
  for (size_t index = 0; index < hidden.size(); ++index) {
    if (hidden[index] || statement.flow().results[index].extent == Mark::Extent::whole) {
      masked.push_back(statement.columns()[index]);
    }
  }
  return Json::object({{"columns", statement.columns()},
                       {"masked_columns", masked},
                       {"computed_on_tokens", statement.flow().computed_on.field},
                       {"tables", statement.tables_read()}});
}

} // namespace

Value take_value(std::string_view& bytes) {
  const auto take = [&](uint64_t size) {
    if (size > bytes.size()) {
      fail("a worker sent a row that makes no sense");
    }
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  };
  const auto kind = static_cast<Value::Kind>(take(1).front());
  uint64_t word = 0;
  std::memcpy(&word, take(sizeof word).data(), sizeof word);
  if (kind == Value::Kind::integer) {
    return Value::of(static_cast<int64_t>(word));
  }
  return kind == Value::Kind::real ? Value::of(std::bit_cast<double>(word))
                                   : Value{.kind = kind, .text = take(word)};
}

Message query_job(JobContext& context, Message request) {
  const Json& body = request.body;
  const bool is_rule = body["is_policy_rule"].is_true() && !context.mask().empty();
  std::vector<bool> hidden = is_rule ? columns_to_hide(context, request) : std::vector<bool>{};
  CheckedStatement statement(context, body["sources"], request.files, body["sql"].text(),
                             is_rule ? Masking::none : Masking::as_policy_says);
  hidden.resize(statement.columns().size());
  context.send({heading(statement, hidden)});

  uint64_t rows_left = body["max_rows"].count();
  const uint64_t max_bytes = body["max_bytes"].count();
  uint64_t sent_bytes = 0;
  bool truncated = false;
  Message part;
  const auto send_row = [&](std::span<const Value> row) {
    truncated = rows_left-- == 0 || sent_bytes + part.bytes.size() >= max_bytes;
    for (size_t index = 0; index < row.size() && !truncated; ++index) {
      append_value(part.bytes, hidden[index] ? Value::of(Mask::placeholder) : row[index]);
    }
    if (part.bytes.size() >= part_bytes) {
      context.send(part);
      sent_bytes += part.bytes.size();
      part.bytes.clear();
    }
    return !truncated;
  };
  try {
    statement.run(send_row);
  } catch (const Error& error) {
    if (!is_rule || error.kind() == Error::Kind::cancelled) {
      throw;
    }
    fail("the query failed on a row, and SQLite's reason may quote a masked value; run assay check "
         "with --no-mask to see it");
  }
  return {Json::object({{"truncated", truncated}}), std::move(part.bytes)};
}

} // namespace assay::sql
