#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/contracts.hpp"
#include "check/file_result.hpp"
#include "cli/command.hpp"
#include "contracts/split.hpp"
#include "os/destination.hpp"
#include "os/writing.hpp"
#include "policy/reading.hpp"

namespace assay {
namespace {

std::string output_path(const Invocation& invocation, const char* flag,
                        const std::vector<std::string>& inputs) {
  const std::string& typed = invocation[flag].text();
  if (typed.empty() || typed == "-") {
    fail("--{} must name a file to write", flag);
  }
  const Catalog& catalog = invocation.host.catalog();
  const Offering* format = catalog.format_for_name(typed);
  const Offering* own = catalog.format_for_name(catalog.packing().without_layer(inputs.front()));
  if (catalog.packing().without_layer(typed) != typed ||
      (format != nullptr && own != nullptr && format != own && invocation["as"].is_null())) {
    fail("{}: the rows keep their format and are not compressed; give the file an extension that "
         "says so",
         typed);
  }
  std::string path = invocation.resolve(typed, Access::output);
  os::check_destination(inputs, path, invocation["overwrite"].is_true());
  return path;
}

void publish(os::PendingFile& file, const std::string& path, bool may_overwrite) {
  if (may_overwrite && os::status_of(path)) {
    file.take_permissions_of(os::open_regular(path).descriptor);
    file.replace();
  } else if (!file.publish_new()) {
    os::refuse_as_taken(path);
  }
}

Exit split_file(Invocation& invocation) {
  Host& host = invocation.host;
  const std::string path = invocation.resolve(invocation["file"].text(), Access::files);
  if (!invocation["schema"].is_string()) {
    fail("--schema must name the contract that good rows pass");
  }
  const std::string schema = invocation.resolve(invocation["schema"].text(), Access::files);
  const std::string good_path = output_path(invocation, "good", {path, schema});
  const std::string bad_path = output_path(invocation, "bad", {path, schema});
  if (good_path == bad_path) {
    fail("--good and --bad name the same file; give each its own");
  }
  require_usable_contracts(host, invocation.control,
                           Json::object({{"schema_path", schema}, {"table", invocation["table"]}}));

  os::make_folders(parent_path(good_path));
  os::make_folders(parent_path(bad_path));
  os::PendingFile good(good_path);
  os::PendingFile bad(bad_path);
  const contracts::Binding binding{
      .path = path,
      .reading = ReadingRules(host.policy(), invocation.values).for_file(path),
      .schema = {.path = schema,
                 .author = schema::Author::owner,
                 .table = invocation["table"].text(),
                 .resources = {}}};
  contracts::SplitResult result;
  try {
    result = host.workers().run(contracts::split_job, binding, invocation.control,
                                [&](const contracts::SplitPiece& piece) {
                                  good.write(piece.good);
                                  bad.write(piece.bad);
                                });
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{}: nothing was written: {}", invocation["file"].text(),
                                          without_subject(error.what(), path)));
  }
  // The good file comes last, so that whoever waits for it finds both.
  good.flush();
  publish(bad, bad_path, invocation["overwrite"].is_true());
  publish(good, good_path, invocation["overwrite"].is_true());

  Terminal& terminal = invocation.terminal;
  if (invocation.format == "json") {
    terminal.write_json(Json::object({{"good", good_path},
                                      {"good_rows", result.good_rows},
                                      {"bad", bad_path},
                                      {"bad_rows", result.bad_rows},
                                      {"masked", result.is_masked},
                                      {"unapplied", result.unapplied}}));
  } else {
    terminal.line("{} to {}, {} to {}", counted(result.good_rows, "good row"),
                  printable(invocation["good"].text()), counted(result.bad_rows, "bad row"),
                  printable(invocation["bad"].text()));
  }
  if (result.is_masked) {
    terminal.complain("warning: masked values were replaced in both files; --no-mask keeps them");
  }
  for (const std::string& message : result.unapplied) {
    terminal.complain("unchecked: " + message);
  }
  return result.bad_rows > 0        ? Exit::findings
         : result.unapplied.empty() ? Exit::clean
                                    : Exit::incomplete;
}

} // namespace

void add_split_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "split",
       .summary = "Separate the rows that pass a contract from those that fail",
       .examples =
           "  assay split orders.csv --schema orders.schema.json --good ok.csv --bad bad.csv",
       .operands = {{{.name = "file",
                      .description = "A CSV or JSON Lines file, or - for standard input",
                      .required = true},
                     {Access::files}}},
       .flags = with_flags(
           {{{.name = "schema", .description = "A Table Schema, Data Package, ODCS or dbt file"},
             {Access::files}},
            {{.name = "table", .description = "Which table of the contract to use"}},
            {{.name = "good", .description = "The file for the good rows, as they are"},
             {Access::output}},
            {{.name = "bad",
              .description = "The file for the others, with their lines and reasons"},
             {Access::output}},
            {{.name = "overwrite",
              .type = Field::Type::boolean,
              .description = "Replace those files if they exist"}}},
           reading_options()),
       .run = split_file});
}

} // namespace assay
