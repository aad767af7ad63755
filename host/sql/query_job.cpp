#include "sql/query_job.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

#include <array>
#include <bit>
#include <utility>

namespace assay::sql {
namespace {

using tables::Value;

constexpr size_t part_bytes = size_t{128} << 10U;

} // namespace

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

std::set<std::string> names_of(const Source& source, const GivenTable& table) {
  std::set<std::string> names{ascii_lower(table.name)};
  if (table.is_only && !source.is_database) {
    names.insert(ascii_lower(source.name));
    if (!source.is_renamed && !source.is_stack() && !source.is_server) {
      names.insert(ascii_lower(file_name(source.path)));
    }
  }
  return names;
}

Value take_value(std::string_view& bytes) {
  const auto take = [&](uint64_t size) {
    if (size > bytes.size()) {
      fail("a worker sent a damaged row; try again, and report it if it happens again");
    }
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  };
  const auto kind = static_cast<Value::Kind>(take(1).front());
  uint64_t word = 0;
  std::memcpy(&word, take(sizeof word).data(), sizeof word);
  if (kind == Value::Kind::integer) {
    return Value::of(static_cast<int64_t>(word));
  }
  if (kind == Value::Kind::decimal) {
    return Value::decimal(take(word));
  }
  return kind == Value::Kind::real ? Value::of(std::bit_cast<double>(word))
                                   : Value{.kind = kind, .text = take(word)};
}

bool RowSender::send(std::span<const Value> row) {
  truncated_ = rows_left_-- == 0 || sent_bytes_ + part_.rows.size() >= max_bytes_;
  if (truncated_) {
    return false;
  }
  for (const Value& value : row) {
    append_value(part_.rows, value);
  }
  if (part_.rows.size() >= part_bytes) {
    context_.send_part(part_);
    sent_bytes_ += part_.rows.size();
    part_.rows.clear();
  }
  return true;
}

} // namespace assay::sql
