// Schemas, and the messages of clients and workers.
#include "base/text.hpp"
#include "fuzz/bench.hpp"
#include "fuzz/targets.hpp"
#include "mcp/id_finder.hpp"
#include "mcp/request.hpp"
#include "schema/stream.hpp"
#include "workers/message.hpp"

#include <algorithm>

namespace assay::fuzz {
namespace {

void judge_every_way(const schema::Schema& compiled, const Json& instance) {
  const std::vector<schema::Value> values = schema::flatten(instance);
  const schema::Evaluator closest(compiled, {.limit = 5, .closest_only = true});
  const schema::Evaluator thorough(compiled, {.limit = 5});
  const bool accepted = thorough.accepts(compiled.root(), values.front());
  for (const schema::Evaluator* evaluator : {&closest, &thorough}) {
    const schema::Account account = evaluator->account(compiled.root(), values.front());
    require(accepted == (account.total == 0), "the quick verdict and the account agree");
    for (const schema::Violation& violation : account.kept) {
      require(!violation.to_json()["message"].text().empty(), "a violation has a message");
    }
  }

  const Bench bench("json");
  const Input input = Input::from_bytes(instance.dump(), "input");
  const Json no_options;
  schema::Reading reading(bench, bench.format(), input, no_options);
  require(accepted == (schema::judge(reading, closest, compiled.root(), {}).account.total == 0),
          "a value gets the same verdict when it is streamed");
}

// An array with its last item repeated, until the streaming judge drops items as it goes.
Json lengthened(Json array) {
  const Json last = array.items().back();
  array.items().resize(array.items().size() + 4200 / schema::flatten(last).size() + 2, last);
  return array;
}

Json found_id(std::string_view bytes, size_t cut) {
  mcp::IdFinder finder;
  finder.add(bytes.substr(0, cut));
  finder.add(bytes.substr(cut));
  return finder.id();
}

void read_request(const Json& message) {
  try {
    const mcp::Request request(message);
    require(request.is_notification() != message.has("id"), "a request with an id is answered");
    if (request.is_modern) {
      request.require_modern_meta();
      request.require_served_version();
    }
  } catch (const mcp::RpcError& error) {
    require(parsed(error.response(mcp::readable_id(message)).dump()).has_value(),
            "an error response is JSON");
  }
}

} // namespace

// The first line is a schema, and each later one an instance. After `*` it is a long array.
void try_schema(std::string_view bytes) {
  const std::vector<std::string> lines = split(bytes, '\n');
  const auto document = lines.empty() ? std::nullopt : parsed(lines.front());
  if (!document) {
    return;
  }
  try {
    const auto compiled = schema::Schema::compile(*document, {});
    bool may_lengthen = true;
    for (const std::string& line : std::span(lines).subspan(1)) {
      const bool is_long = line.starts_with('*') && std::exchange(may_lengthen, false);
      const auto instance = parsed(line.substr(is_long ? 1 : 0));
      if (instance && is_utf8(instance->dump_bytes())) {
        judge_every_way(compiled,
                        is_long && !instance->items().empty() ? lengthened(*instance) : *instance);
      }
    }
  } catch (const Error& error) {
    require(*error.what() != '\0', "a schema that gives no verdict gives a reason");
  }
}

void try_rpc(std::string_view bytes) {
  const Json id = found_id(bytes, 0);
  require(found_id(bytes, choice_of(bytes) % (bytes.size() + 1)) == id,
          "the id is found however the bytes arrive");
  const std::optional<Json> message = parsed(bytes);
  if (!message) {
    return;
  }
  require(Json::parse_bytes(message->dump_bytes()) == *message && parsed(message->dump()) &&
              Json::parse(message->dump_pretty()) == Json::parse(message->dump()),
          "a value survives being written and read");
  const auto ids = std::ranges::count(message->members(), "id", &Json::Member::key);
  require(id.is_null() || ids > 1 || id == mcp::readable_id(*message),
          "an id that is found without parsing is the message's");
  read_request(*message);
  std::ranges::for_each(message->items(), read_request);
}

void try_worker(std::string_view bytes) {
  // Less than a socket holds, so that sending never waits.
  constexpr size_t most_bytes = size_t{16} << 10U;
  const os::Channel incoming = [&] {
    auto [ours, theirs] = os::Channel::make_pair();
    theirs.send(bytes.substr(0, most_bytes));
    return std::move(ours);
  }();
  while (const auto received = receive_message(incoming, most_bytes)) {
    const auto& [kind, message] = *received;
    const auto [sender, receiver] = os::Channel::make_pair();
    require(kind <= MessageKind::failure && send_message(sender, kind, message),
            "a message can be passed on");
    const auto again = receive_message(receiver);
    require(again && again->first == kind && again->second.job == message.job &&
                again->second.bytes == message.bytes,
            "a message survives being sent");
  }
}

} // namespace assay::fuzz
