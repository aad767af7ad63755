// Runs one interface of a bundled plugin in this process, and prints what crossed the ABI as JSON.
//
//   plugin_probe validate|read|read-split|source|database FILE [NAME=VALUE...]
//   plugin_probe repair:STRATEGY FILE [NAME=VALUE...]
//
// NAME is a plugin setting, or a reading option such as read.delimiter.
#include "base/error.hpp"
#include "loader/library.hpp"
#include "loader/open_source.hpp"

#include <assay/plugin.hpp>
#include <assay/reader.h>
#include <assay/repair.h>
#include <assay/source.h>
#include <assay/validator.h>

#include <array>
#include <map>
#include <numeric>
#include <span>

namespace {

using namespace assay;

class Bench final : public PluginEnvironment {
public:
  explicit Bench(std::span<char*> assignments) {
    for (const std::string_view assignment : assignments) {
      const std::string_view name = assignment.substr(0, assignment.find('='));
      const std::string_view value = assignment.substr(name.size() + 1);
      if (name.starts_with("read.")) {
        reading.set(name.substr(5), value);
      }
      for (Json::Member& plugin : settings_.members()) {
        plugin.value.set(name, value);
      }
    }
  }

  const Catalog& catalog() const override { return catalog_; }
  const Json& settings(std::string_view plugin) const override { return settings_[plugin]; }
  size_t max_findings() const override { return 100; }
  bool may_read(const std::string& /*path*/) const override { return true; }
  bool advance(uint64_t /*bytes*/) const override { return true; }

  Json reading;

private:
  Catalog catalog_ = Catalog::discover({Catalog::bundled_folder()});
  Json settings_ = catalog_.default_settings();
};

// `documents`: the values read. `scalars`: [key, source bytes] for each scalar.
struct Documents {
  void add(const assay_event& event) {
    const bool ends = event.kind == ASSAY_EVENT_ARRAY_END || event.kind == ASSAY_EVENT_OBJECT_END;
    if (ends) {
      open.pop_back();
      return;
    }
    Json& parent = open.empty() ? documents : *open.back();
    Json& value = parent.is_array()
                      ? parent.push({})
                      : parent.members()
                            .emplace_back(Json::Member{std::string(sdk::view(event.key)), {}})
                            .value;
    const std::string_view text = sdk::view(event.text);
    if (event.kind == ASSAY_EVENT_ARRAY_BEGIN || event.kind == ASSAY_EVENT_OBJECT_BEGIN) {
      value = event.kind == ASSAY_EVENT_ARRAY_BEGIN ? Json::array() : Json::object();
      open.push_back(&value);
      return;
    }
    if (event.kind == ASSAY_EVENT_NUMBER && !text.ends_with("inf") && text != "nan") {
      value = Json::number(std::string(text));
    } else if (event.kind == ASSAY_EVENT_NUMBER || event.kind == ASSAY_EVENT_STRING) {
      value = text;
    } else if (event.kind != ASSAY_EVENT_NULL) {
      value = event.kind == ASSAY_EVENT_TRUE;
    }
    scalars.push(
        Json::array({sdk::view(event.key), bytes.substr(event.begin, event.end - event.begin)}));
  }

  std::string_view bytes;
  Json documents = Json::array();
  Json scalars = Json::array();
  std::vector<Json*> open{};
};

Json read(PluginCall& call, const assay_reader& reader, bool split) {
  Documents read{call.input().bytes()};
  const assay_event_sink sink{sizeof sink, &read,
                              [](void* state, const assay_event* events, uint64_t count) {
                                for (const assay_event& event : std::span(events, count)) {
                                  static_cast<Documents*>(state)->add(event);
                                }
                                return ASSAY_OK;
                              }};
  std::vector<assay_range> ranges;
  if (split) {
    const assay_range_sink range_sink{
        sizeof range_sink, &ranges, [](void* state, const assay_range* range) {
          static_cast<std::vector<assay_range>*>(state)->push_back(*range);
          return ASSAY_OK;
        }};
    call.finish(reader.split(call.abi(), 64, &range_sink));
  } else {
    call.finish(reader.read(call.abi(), &sink));
  }
  for (const assay_range& range : ranges) {
    read.open.clear();
    call.finish(reader.read_range(call.abi(), &range, &sink));
  }
  return Json::object(
      {{"documents", read.documents}, {"scalars", read.scalars}, {"ranges", ranges.size()}});
}

assay_text_sink text_sink(Json& texts) {
  texts = Json::array();
  return {sizeof(assay_text_sink), &texts, [](void* state, assay_text text) {
            static_cast<Json*>(state)->push(sdk::view(text));
            return ASSAY_OK;
          }};
}

// Each cell is null or "kind:text".
struct Rows {
  void add(const assay_batch& batch) {
    constexpr std::array kinds{"",        "untyped",  "text",  "number",
                               "boolean", "datetime", "error", "json"};
    const std::lock_guard lock(mutex);
    for (uint64_t row = 0; row < batch.rows; ++row) {
      Json& cells = parts[batch.part].emplace_back(Json::array(), batch.places[row]).first;
      for (const assay_cell* column : std::span(batch.columns, width)) {
        const assay_cell& cell = column[row];
        cells.push(cell.kind == ASSAY_CELL_NULL
                       ? Json()
                       : Json(fmt::format("{}:{}", kinds.at(cell.kind),
                                          std::string_view(cell.data, cell.size))));
      }
    }
  }

  size_t width;
  std::mutex mutex{};
  std::map<uint64_t, std::vector<std::pair<Json, uint64_t>>> parts{};
};

Json tables(const PluginCall& call, OpenSource source) {
  const std::vector<std::string> names = source.tables();
  Json tables = Json::array();
  for (uint32_t index = 0; index < names.size(); ++index) {
    Json table = Json::object({{"name", names[index]},
                               {"rows", Json::array()},
                               {"places", Json::array()},
                               {"columns", source.columns(index)}});
    std::vector<uint32_t> columns(table["columns"].items().size());
    std::iota(columns.begin(), columns.end(), 0);
    Rows rows{columns.size()};
    source.scan({index, columns}, [&](const assay_batch& batch) { rows.add(batch); });
    for (auto& part : rows.parts) {
      for (auto& [cells, place] : part.second) {
        table.slot("rows").push(std::move(cells));
        table.slot("places").push(place);
      }
    }
    table.set("facts", call.facts());
    tables.push(std::move(table));
  }
  return Json::object({{"tables", tables}});
}

// `edits`: each as proposed. `repaired`: the input with all of them applied.
struct Edits {
  void add(const assay_edit& edit) {
    constexpr std::array kinds{"", "syntax", "guess", "loss"};
    edits.push(Json::object({{"kind", kinds.at(edit.kind)},
                             {"before", bytes.substr(edit.begin, edit.end - edit.begin)},
                             {"after", sdk::view(edit.replacement)},
                             {"reason", sdk::view(edit.reason)}}));
    repaired.append(bytes.substr(done, edit.begin - done)).append(sdk::view(edit.replacement));
    done = edit.end;
  }

  std::string_view bytes;
  Json edits = Json::array();
  std::string repaired{};
  uint64_t done = 0;
};

Json propose(PluginCall& call, const assay_repair& repair) {
  Edits edits{call.input().bytes()};
  const assay_edit_sink sink{sizeof sink, &edits,
                             [](void* state, const assay_edit* batch, uint64_t count) {
                               for (const assay_edit& edit : std::span(batch, count)) {
                                 static_cast<Edits*>(state)->add(edit);
                               }
                               return ASSAY_OK;
                             }};
  call.finish(repair.propose(call.abi(), &sink));
  edits.repaired += edits.bytes.substr(edits.done);
  return Json::object({{"edits", edits.edits}, {"repaired", edits.repaired}});
}

Json run(std::string_view mode, PluginCall& call, const Catalog& catalog,
         const Offering& offering) {
  if (mode.starts_with("read")) {
    return read(call, load_table<assay_reader>(catalog, offering, ASSAY_READER_ID), mode != "read");
  }
  if (mode == "source") {
    return tables(call, OpenSource(catalog, offering, call));
  }
  if (mode.starts_with("repair:")) {
    return propose(call, load_table<assay_repair>(catalog, offering, ASSAY_REPAIR_ID));
  }
  Json result = Json::object();
  if (mode == "database") {
    const assay_text_sink sink = text_sink(result.slot("uris"));
    call.finish(
        load_table<assay_database>(catalog, offering, ASSAY_DATABASE_ID).locate(call.abi(), &sink));
  } else {
    call.finish(
        load_table<assay_validator>(catalog, offering, ASSAY_VALIDATOR_ID).validate(call.abi()));
  }
  return result;
}

} // namespace

int main(int count, char** arguments) try {
  if (count < 3) {
    fail("usage: plugin_probe MODE FILE [NAME=VALUE...]");
  }
  const std::string_view mode = arguments[1];
  const Bench bench({arguments + 3, arguments + count});
  const Input input = Input::from_file(os::real_path(arguments[2]));
  const Offering* offering = mode.starts_with("repair:")
                                 ? find_named(bench.catalog().repairs(), mode.substr(7))
                                 : bench.catalog().identify(input.name(), input.bytes()).format;
  if (offering == nullptr) {
    fail("no plugin takes this");
  }
  PluginCall call(bench, *offering, input, bench.reading);
  Json result = run(mode, call, bench.catalog(), *offering);
  result.set("facts", call.facts());
  Json& findings = result.set("findings", Json::array());
  for (const Finding& finding : call.findings().located(call.input())) {
    findings.push(finding.to_json());
  }
  fmt::print("{}\n", result.dump());
  return 0;
} catch (const std::exception& error) {
  fmt::print("{}\n", Json::object({{"failure", error.what()}}).dump());
  return 2;
}
