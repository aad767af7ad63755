#include "tools/dispatch.hpp"

#include "base/text.hpp"
#include "log/audit_log.hpp"
#include "policy/clients.hpp"
#include "sources/server_sources.hpp"
#include "tools/logged_arguments.hpp"
#include "tools/table.hpp"
#include "workers/host.hpp"

namespace assay {
namespace {

// With --client there is no token, and the call has that client's rights all the same.
Caller named(Caller caller, const Host& host) {
  if (caller.token.empty()) {
    caller.token = client_of(host.policy());
  }
  return caller;
}

constexpr size_t longest_error = 3000;

void refuse_unknown_arguments(const Tool& tool, const Json& given) {
  std::vector<std::string> names;
  for (const Argument& argument : tool.arguments) {
    names.push_back(argument.field.name);
  }
  for (const auto& [name, value] : given.members()) {
    // Ignoring one would answer another question than the one asked.
    if (!contains(names, name)) {
      throw BadArgument(
          fmt::format("unknown argument `{}`; this tool takes: {}{}", cut_to_bytes(name, 100),
                      names.empty() ? "none" : join(names, ", "), did_you_mean(name, names)),
          value.type_name());
    }
  }
}

Json checked_value(const Field& field, const Json* given) {
  if (given == nullptr || (given->is_null() && field.type != Field::Type::any)) {
    if (field.required) {
      throw BadArgument(fmt::format("`{}` is required", field.name),
                        given == nullptr ? "undefined" : "null");
    }
    return field.fallback;
  }
  Json value = given->is_string() ? field.from_text(given->text()) : *given;
  if (const auto fault = field.fault(value)) {
    throw BadArgument(fmt::format("`{}` {}", field.name, *fault), given->type_name());
  }
  return value;
}

Json checked_arguments(const Host& host, const Tool& tool, const Json& given) {
  refuse_unknown_arguments(tool, given);
  Json arguments = Json::object();
  for (const Argument& argument : tool.arguments) {
    const Field& field = argument.field;
    Json value = checked_value(field, given.find(field.name));
    if (argument.path && value.is_string() &&
        !(argument.takes_connection && server_source(host, value.text()))) {
      value = host.gate().resolve(value.text(), *argument.path);
    }
    if (!value.is_null() || field.required) {
      arguments.set(field.name, std::move(value));
    }
  }
  return arguments;
}

Reply run(Host& host, const Tool& tool, const Json& arguments, Control& control, Json& rows) {
  if (!is_offered(host, tool)) {
    refuse("{} is not available, as the policy grants no folder for it or its plugin is missing; "
           "the owner can grant one with --root, --workdir, --db or [[roots]] in the policy",
           tool.name);
  }
  control.limit_time(host.policy()["limits.timeout_ms"].integer());
  control.check();
  Json result = tool.run({host, control, checked_arguments(host, tool, arguments)});
  if (result["rows"].is_array()) {
    rows = result["rows"].items().size();
  }
  std::string text = tool.envelope->success(tool, std::move(result)).dump();
  // What has been written must be reported, whatever its size.
  if (const uint64_t budget = host.policy()["limits.result_bytes"].count();
      text.size() > budget && !tool.writes) {
    fail("the result has {} bytes, and the budget is {}; ask for less, or have the owner raise "
         "limits.result_bytes",
         text.size(), budget);
  }
  return {std::move(text)};
}

Reply failure(const Tool& tool, const Error& error) {
  const std::string_view message = error.what();
  if (message.size() <= longest_error) {
    return tool.envelope->failure(tool, error);
  }
  return tool.envelope->failure(
      tool, Error(error.kind(), fmt::format("{}…", cut_to_bytes(message, longest_error))));
}

Reply run_logged(Host& host, const Tool& tool, const Json& arguments, Control& control,
                 const Caller& caller) {
  AuditLog& log = host.state<AuditLog>();
  const LoggedArguments logged(host.mask(), tool.arguments, arguments);
  AuditLog::Started started = log.start(tool.name, logged.values, named(caller, host));
  Json rows;
  Reply reply;
  std::optional<Error> fault;
  try {
    reply = run(host, tool, arguments, control, rows);
  } catch (const Error& error) {
    reply = failure(tool, error);
    fault = logged.loggable(error);
  } catch (const std::exception& error) {
    fault = Error(Error::Kind::failed, fmt::format("internal error: {}", error.what()));
    reply = failure(tool, *fault);
  }
  try {
    log.finish(std::move(started), rows, fault ? &*fault : nullptr, control.reads().take());
  } catch (const Error&) {
    // The client must learn of a write that happened. The log has the note of its start.
    if (!tool.writes || fault) {
      throw;
    }
  }
  return reply;
}

} // namespace

Reply answer(Host& host, const Tool& tool, const Json& arguments, Control& control,
             const Caller& caller) {
  try {
    return run_logged(host, tool, arguments, control, caller);
  } catch (const Error& error) {
    return failure(tool, error);
  }
}

void log_turned_away(Host& host, std::string_view name, const Json& arguments,
                     std::string_view reason, const Caller& caller) {
  constexpr size_t longest_name = 100;
  const Tool* tool = find_tool(name);
  const LoggedArguments logged(
      host.mask(), tool != nullptr ? tool->arguments : std::vector<Argument>{}, arguments);
  const Error fault(Error::Kind::failed, std::string(reason));
  host.state<AuditLog>().note(cut_to_bytes(name, longest_name), logged.values, named(caller, host),
                              &fault);
}

} // namespace assay
