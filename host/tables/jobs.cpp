#include "tables/jobs.hpp"

#include "base/text.hpp"
#include "tables/encoder.hpp"
#include "tables/habits.hpp"
#include "tables/names.hpp"

#include <algorithm>

namespace assay::tables {
namespace {

// Opening may cost a pass over the file, so the load that follows an outline takes it over.
std::unique_ptr<OpenFile>& left_open() {
  // Never destroyed: at exit, its plugin may be gone already.
  static auto* file = new std::unique_ptr<OpenFile>;
  return *file;
}

std::unique_ptr<OpenFile> open_file(const JobContext& context, const Json& request) {
  const std::string& path = request["path"].text();
  const auto is_current = [&](const OpenFile& file) {
    return !path.starts_with('/') || file.input().status().identity() == request["version"].text();
  };
  std::unique_ptr<OpenFile> file = std::move(left_open());
  if (file && file->input().name() == path && file->reading() == request["reading"] &&
      is_current(*file)) {
    return file;
  }
  file.reset();
  file = std::make_unique<OpenFile>(context, path, request["reading"]);
  if (!is_current(*file)) {
    fail_as_changed(path);
  }
  return file;
}

std::vector<ColumnPlan> plans_for(const std::vector<ColumnName>& names, const Json& request) {
  std::vector<ColumnPlan> plans;
  const auto add = [&](uint32_t index) {
    if (index >= names.size()) {
      fail_as_changed(request["path"].text());
    }
    plans.push_back(
        {index, names[index].name, names[index].masked && !request["unmasked"].is_true()});
  };
  for (const Json& index : request["columns"].items()) {
    add(index.count());
  }
  for (uint32_t index = 0; request["columns"].is_null() && index < names.size(); ++index) {
    add(index);
  }
  return plans;
}

// Turns places, which must not fall, into lines or row numbers.
class Lines {
public:
  Lines(const OpenFile& file, const Gatherer& gathered)
      : counter_(file.line_counter()), counts_(gathered.places_are_offsets()) {}

  uint64_t of(uint64_t place) {
    if (!counts_) {
      return place;
    }
    counter_.advance_to(place);
    return counter_.line();
  }

private:
  LineCounter counter_;
  bool counts_;
};

void locate_warnings(Json& columns, Lines lines) {
  std::multimap<uint64_t, Json*> by_place;
  for (Json& column : columns.items()) {
    if (Json* warnings = column.find("warnings")) {
      for (Json& warning : warnings->items()) {
        by_place.emplace(warning["place"].count(), &warning);
      }
    }
  }
  for (const auto& [place, warning] : by_place) {
    warning->erase("place");
    warning->set("line", lines.of(place));
  }
}

uint64_t write_places(const JobContext& context, Workspace& workspace, const Gatherer& gathered,
                      Lines lines, BlockWriter& block) {
  Buffer<uint64_t> places(workspace);
  places.reserve(gathered.rows());
  for (const Run& run : gathered.runs()) {
    for (uint32_t arrival = run.first; arrival < run.first + run.size; ++arrival) {
      places.push(lines.of(gathered.place(arrival)));
    }
    context.progress();
  }
  return block.append(places.bytes());
}

Json receipt_of(OpenFile& file, uint32_t table, uint64_t rows, bool has_repeated_names) {
  Json receipt = Json::object({{"table", file.tables()[table]}, {"rows", rows}});
  for (const char* fact : {"header_row", "delimiter"}) {
    if (file.facts().has(fact)) {
      receipt.set(fact, file.facts()[fact]);
    }
  }
  if (file.is_text()) {
    receipt.set("encoding", file.reading().has("encoding") ? file.reading()["encoding"] : "utf-8");
  }
  Json& warnings = receipt.set("warnings", file.warnings());
  if (has_repeated_names) {
    warnings.push(
        Json::object({{"code", "table.repeated-name"},
                      {"message", "columns share a name, so the later ones got _2, _3..."},
                      {"help", "check which of them you mean"},
                      {"count", 1}}));
  }
  return receipt;
}

// Not an error, as the name may be meant for another table of the same call.
void warn_of_unknown_columns(std::vector<std::string> wanted, const std::vector<ColumnName>& names,
                             Json& receipt) {
  std::erase(wanted, "");
  for (size_t index = 0; index < names.size() && !wanted.empty(); ++index) {
    std::erase(wanted, folded(names[index].name));
  }
  if (!wanted.empty()) {
    receipt.slot("warnings")
        .push(Json::object({{"code", "table.unknown-text-column"},
                            {"message", "text_columns names a column that this table lacks"},
                            {"help", "check its spelling"},
                            {"count", wanted.size()}}));
  }
}

} // namespace

void fail_as_changed(const std::string& path) {
  fail("{}: the file changed while it was read; try again when nothing is writing to it", path);
}

Message outline_job(JobContext& context, Message request) {
  std::unique_ptr<OpenFile> file = open_file(context, request.body);
  const std::vector<std::string> names = file->tables();
  Json tables = Json::array();
  for (uint32_t index = 0; index < names.size(); ++index) {
    Json& table = tables.push(Json::object({{"name", names[index]}}));
    try {
      file = file ? std::move(file) : open_file(context, request.body);
      for (const auto& [name, masked] : name_columns(context, *file, index)) {
        table.slot("columns").push(Json::object({{"name", name}, {"masked", masked}}));
      }
    } catch (const PluginFailure&) {
      throw;
    } catch (const Error& error) {
      if (names.size() == 1 || error.kind() == Error::Kind::cancelled) {
        throw;
      }
      table.set("error", error.what());
      file.reset();
    }
  }
  // A warning about one table must not reach another's receipt.
  if (file && request.body["load_follows"].is_true() && file->warnings().items().empty()) {
    left_open() = std::move(file);
  }
  return {std::move(tables)};
}

Message load_job(JobContext& context, Message request) {
  const Json& asked = request.body;
  const std::unique_ptr<OpenFile> file = open_file(context, asked);
  const auto table = static_cast<uint32_t>(asked["table"].count());
  const std::vector<ColumnName> names = name_columns(context, *file, table);
  const std::vector<ColumnPlan> plans = plans_for(names, asked);
  std::vector<uint32_t> indexes;
  for (const ColumnPlan& plan : plans) {
    indexes.push_back(plan.index);
  }

  // In a short row, a masked value may have slipped into a column on its left.
  if (!asked["unmasked"].is_true() &&
      !std::ranges::is_partitioned(names, std::mem_fn(&ColumnName::masked))) {
    file->keep_to_whole_rows();
  }

  Workspace workspace(context.policy(), scratch_file(request.files, 0));
  Gatherer gathered(workspace, plans.size());
  file->scan(table, indexes, [&](const assay_batch& batch) { gathered.add(batch); });
  gathered.finish(asked["row_limit"].is_null() ? UINT64_MAX : asked["row_limit"].count());

  EncodingOptions options{TypingOptions::from(file->reading(), file->facts()),
                          !context.mask().empty() && !asked["unmasked"].is_true()};
  options.typing.as_written = asked["as_written"].is_true();
  TableHabits habits(context, *file, table, names);
  options.typing.table_habits = [&] { return habits.get(); };
  const bool with_places = asked["with_places"].is_true();
  BlockWriter block(context.policy(),
                    gathered.expected_size() + (with_places ? gathered.rows() * 8 : 0),
                    scratch_file(request.files, 1));
  Json columns = encode_columns(context, workspace, gathered, plans, options, block);
  locate_warnings(columns, {*file, gathered});

  Json facts = file->facts();
  facts.erase(fmt::format("labels.{}", table));
  const std::vector<std::string> repeated = repeated_names(file->column_names(table));
  facts.set("repeated_names", repeated);
  // Names that differ only in letter case are one name to SQL.
  std::vector<std::string> lowered = file->column_names(table);
  std::ranges::transform(lowered, lowered.begin(), ascii_lower);
  const bool has_renamed = !repeated_names(lowered).empty();
  Message reply{Json::object({{"width", names.size()},
                              {"rows", gathered.rows()},
                              {"truncated", gathered.is_truncated()},
                              {"receipt", receipt_of(*file, table, gathered.rows(), has_renamed)},
                              {"facts", std::move(facts)},
                              {"spilled", block.is_spilled()}})};
  warn_of_unknown_columns(options.typing.text_columns, names, reply.body.slot("receipt"));
  reply.body.set("columns", std::move(columns));
  if (with_places) {
    const uint64_t offset = write_places(context, workspace, gathered, {*file, gathered}, block);
    reply.body.set("places", Json::object({{"at", offset}}));
  }
  reply.body.set("size", block.size());
  reply.files.push_back(block.finish());
  return reply;
}

} // namespace assay::tables
