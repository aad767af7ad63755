#include "pushdown/link.hpp"

#include "base/text.hpp"
#include "sources/server_sources.hpp"
#include "workers/host.hpp"
#include "workers/server_workers.hpp"

#include <charconv>
#include <cmath>
#include <numeric>

namespace assay::pushdown {
namespace {

// Part of what a statement gives.
struct Answer {
  uint64_t width = 0;
  std::vector<Datum> cells{};
  bool is_last = false;
  std::optional<tables::TableOutline> table{};
  std::optional<JobError> error{};
};

// The job has ended, and wants no more rows.
class Abandoned : public Error {
public:
  Abandoned() : Error(Kind::cancelled, "cancelled") {}
};

Datum datum_of(const tables::Value& value) {
  if (value.is_null()) {
    return std::nullopt;
  }
  if (value.kind == tables::Value::Kind::real && !std::isfinite(value.real)) {
    return std::isnan(value.real) ? "NaN" : value.real > 0 ? "Infinity" : "-Infinity";
  }
  return value.kind == tables::Value::Kind::decimal ? std::string(value.text)
                                                    : tables::canonical_text(value);
}

Answer next_answer(const os::Channel& answers) {
  auto received = receive_message(answers);
  if (!received) {
    fail("the host has gone");
  }
  auto answer = decode<Answer>(std::move(received->second));
  if (answer.error) {
    throw StatementError(answer.error->kind, answer.error->message);
  }
  return answer;
}

} // namespace

uint64_t count_in(const Datum& datum) {
  uint64_t count = 0;
  if (datum) {
    std::from_chars(datum->data(), datum->data() + datum->size(), count);
  }
  return count;
}

Link::Link(const JobContext& context, const Remote& remote)
    : context_(context), remote_(remote),
      dialect_(context.catalog(),
               {.name = remote.name, .scheme = remote.scheme, .schema = remote.schema}),
      answers_(remote.answers->duplicate()) {}

const tables::TableOutline& Link::table(uint32_t index) const {
  if (!tables_.contains(index)) {
    context_.send_part(Question{.table = index});
    tables_.emplace(index, next_answer(answers_).table.value());
  }
  return tables_.at(index);
}

void Link::each_row(const std::string& sql, const std::function<void(Row)>& visit) const {
  context_.send_part(Question{sql});
  for (bool is_last = false; !is_last;) {
    const Answer answer = next_answer(answers_);
    for (size_t first = 0; first < answer.cells.size(); first += answer.width) {
      visit(Row(answer.cells).subspan(first, answer.width));
    }
    context_.progress();
    is_last = answer.is_last;
  }
}

std::vector<Datum> Link::only_row(const std::string& sql) const {
  std::vector<Datum> only;
  each_row(sql, [&](Row row) { only.assign(row.begin(), row.end()); });
  if (only.empty()) {
    fail("{}: the server gave no row for a count; report this to its plugin's author",
         remote_.name);
  }
  return only;
}

Connection::Connection(Host& host, Control& control, const Source& source)
    : host_(host), control_(control), source_(source), server_(host, control, source.path) {
  for (sdk::ServerTable& table : server_.tables()) {
    tables_.push_back(std::move(table.name));
  }
}

void Connection::require_one_table(const std::string& name) const {
  if (!name.empty() && !source_.table.empty() && folded(name) != folded(source_.table)) {
    fail("both `{}` and `{}` are named as the table; name one", source_.table, name);
  }
}

uint32_t Connection::table_called(const std::string& name) const {
  require_one_table(name);
  std::vector<SourceTable> all(tables_.size());
  for (size_t index = 0; index < all.size(); ++index) {
    all[index].outline.name = tables_[index];
    all[index].is_only = all.size() == 1;
  }
  return find_table(source_, all, name.empty() ? source_.table : name);
}

std::vector<uint32_t> Connection::tables_meant(const std::string& name) const {
  if (!name.empty() || !source_.table.empty()) {
    return {table_called(name)};
  }
  std::vector<uint32_t> all(tables_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

const SourceTable& Connection::table(uint32_t index) {
  if (!outlined_.contains(index)) {
    Source one = source_;
    one.table = tables_.at(index);
    outlined_.emplace(index, table_of_server(host_, control_, one, ""));
  }
  return outlined_.at(index);
}

Message Connection::exchange(std::string_view job, const std::function<Message(Remote)>& request) {
  Remote remote{source_.path, source_.type, connection_named(host_, source_.path).schema, tables_};
  std::optional<os::Channel> answers;
  {
    auto [ours, theirs] = os::Channel::make_pair();
    remote.answers = std::make_shared<os::Descriptor>(theirs.descriptor().duplicate());
    answers.emplace(std::move(ours));
  }
  Message message = request(std::move(remote));
  message.job = job;
  return host_.workers().exchange(message, control_, [&](Message part) {
    // The job then has the only other end, so that a send fails once the job is over.
    message.files.clear();
    try {
      answer(decode<Question>(std::move(part)), *answers);
    } catch (const Abandoned&) {
      control_.check(); // the job's own error follows
    }
  });
}

void Connection::answer(const Question& question, const os::Channel& answers) {
  constexpr size_t bytes_in_a_part = size_t{128} << 10U;
  Answer answer;
  size_t bytes = 0;
  const auto send = [&] {
    if (!send_message(answers, MessageKind::part, encode(answer))) {
      throw Abandoned();
    }
    answer.cells.clear();
    bytes = 0;
  };
  const auto add = [&](std::span<const tables::Value> row) {
    answer.width = row.size();
    for (const tables::Value& value : row) {
      answer.cells.push_back(datum_of(value));
      bytes += sizeof(Datum) + value.text.size();
    }
    if (bytes >= bytes_in_a_part) {
      send();
    }
  };
  try {
    if (question.sql.empty()) {
      answer.table = table(question.table).outline;
    } else {
      server_.run(question.sql, add);
    }
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::cancelled || error.kind() == Error::Kind::timeout) {
      throw;
    }
    answer.error = {error.kind(), error.what()};
  }
  answer.is_last = true;
  send();
}

} // namespace assay::pushdown
