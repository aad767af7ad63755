#include "check/privacy.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "masks/key_paths.hpp"
#include "masks/plan.hpp"
#include "masks/pseudonymizer.hpp"
#include "policy/reading.hpp"
#include "servers/table_plan.hpp"
#include "tables/provider.hpp"
#include "workers/documents.hpp"
#include "workers/source_plan.hpp"

#include <assay/plugin.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace assay {
namespace {

using Action = PersonalField::Action;
using Status = SearchedFile::Status;

// Keys may be ids, of which a document has any number.
constexpr size_t most_keys = 1000;

// The values of one field, of which some may be masked.
struct Tally {
  uint64_t values = 0;
  uint64_t whole = 0;
  uint64_t with_spans = 0;
  detect::Kinds kinds;

  void add_whole(std::optional<detect::Kind> kind) {
    ++whole;
    if (kind) {
      kinds.add(*kind);
    }
  }
};

class FileSearch {
public:
  FileSearch(const JobContext& context, const std::string& path)
      : context_(context), mask_(context.mask().for_file(path)),
        detector_(*context.mask().detector()), result_{path} {}

  SearchedFile run() {
    const Input input = context_.open(result_.path);
    const Offering* format = identify(context_.catalog(), input).format;
    const Json reading = ReadingRules(context_.policy(), {}).for_file(result_.path);
    if (mask_.empty()) {
      result_.fields.push_back(PersonalField::all_shown());
    } else if (format == nullptr || format->details["free_text"].is_true()) {
      search_text(input, reading, format != nullptr);
    } else if (is_grid(*format) || format->offers("database")) {
      search_tables();
    } else if (format->offers("reader")) {
      search_document(*format, input, reading);
    } else {
      give_up(fmt::format("values cannot be read from a {} file; name the files within it, as in "
                          "drop.zip/orders.csv",
                          format->name));
    }
    return std::move(result_);
  }

  SearchedFile run_on_server(const tables::TableFile& file) {
    is_server_ = true;
    search_table(*tables::open_provider(context_, file), 0);
    return std::move(result_);
  }

private:
  void give_up(std::string_view problem) {
    result_.status = Status::unsearched;
    result_.problem = without_spans(mask_, problem);
  }

  void add_spans(Tally& tally, std::string_view text, detect::Kinds lookalikes) const {
    const std::vector<detect::Span> spans = detector_.find_spans(text, lookalikes);
    tally.with_spans += spans.empty() ? 0 : 1;
    for (const detect::Span& span : spans) {
      tally.kinds.add(span.kind);
    }
  }

  Action action_for(detect::Kinds kinds) const {
    return mask_.makes_tokens() && !kinds.has(detect::Kind::secret) ? Action::tokens
                                                                    : Action::hidden;
  }

  // `Planned` is a column's or a key's entry in the plan.
  template <typename Planned>
  void list_planned(const std::string& name, const Planned& planned, bool is_shown,
                    bool is_acknowledged) {
    detect::Kinds kinds;
    if (planned.kind) {
      kinds.add(*planned.kind);
    }
    result_.fields.push_back({name, kinds, planned.share, planned.reason,
                              is_shown ? Action::shown : action_for(kinds), is_acknowledged});
  }

  void list_tallied(const std::string& name, const Tally& tally, std::string_view unit,
                    bool is_acknowledged) {
    const uint64_t found = tally.whole + tally.with_spans;
    if (found == 0) {
      return;
    }
    result_.fields.push_back(
        {name, tally.kinds, static_cast<double>(found) / static_cast<double>(tally.values),
         fmt::format("{} {} of {}", tally.whole > 0 ? "the name beside it marks" : "found in",
                     with_commas(found), counted(tally.values, unit)),
         tally.whole > 0 ? action_for(tally.kinds) : Action::spans_replaced, is_acknowledged});
  }

  void search_text(const Input& original, const Json& reading, bool is_named_as_text) {
    const std::string& encoding = reading["encoding"].text();
    bool is_text = true;
    const auto decoded =
        encoding.empty() ? std::nullopt : std::optional(original.decoded(encoding, is_text));
    const Input& input = decoded ? *decoded : original;
    const std::string_view bytes = input.bytes();
    constexpr size_t stretch = size_t{1} << 20U;
    Tally tally;
    for (size_t begin = 0, released = 0; is_text && begin < bytes.size(); ++tally.values) {
      const std::string_view line = bytes.substr(begin, bytes.find('\n', begin) - begin);
      is_text = is_utf8(line) && line.find('\0') == std::string_view::npos;
      add_spans(tally, is_text ? line : "", {});
      begin += line.size() + 1;
      if (begin - released >= stretch && begin < bytes.size()) {
        input.release(released, begin);
        context_.progress(begin - std::exchange(released, begin));
      }
    }
    list_tallied("text", tally, "line", mask_.acknowledges("text"));
    if (!is_text && (is_named_as_text || tally.with_spans > 0)) {
      give_up(fmt::format("line {} is not {} text; name the file's encoding in the policy",
                          tally.values, encoding.empty() ? "UTF-8" : encoding));
    } else if (!is_text) {
      result_.status = Status::not_data;
    }
  }

  void search_tables() {
    const tables::TableFile file{result_.path};
    auto provider = tables::open_provider(context_, file);
    for (uint32_t table = 0; table < provider->tables().size(); ++table) {
      try {
        search_table(*provider, table);
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::cancelled) {
          throw;
        }
        give_up(error.what());
        provider = tables::open_provider(context_, file);
      }
    }
  }

  void search_table(tables::Provider& provider, uint32_t index) {
    const tables::TableOutline table = provider.outline(index);
    if (table.kind == tables::TableKind::view) {
      return;
    }
    tables::Scan scan{.table = index, .in_order = true, .unmasked = true, .as_written = true};
    if (is_server_) {
      scan.row_limit = context_.policy()["limits.server_rows"].count();
    }
    for (uint32_t column = 0; column < table.columns.size(); ++column) {
      if (is_server_ ? servers::may_hold_spans(table.columns[column])
                     : table.columns[column].mask.extent == ColumnMask::Extent::spans) {
        scan.columns.push_back(column);
      }
    }
    std::vector<Tally> tallies(table.columns.size());
    uint64_t rows = 0;
    const auto search = [&](const assay_batch& batch) {
      rows += batch.rows;
      for (size_t slot = 0; slot < scan.columns.size(); ++slot) {
        const uint32_t column = scan.columns[slot];
        for (const assay_cell& cell : std::span(batch.columns[slot], batch.rows)) {
          tallies[column].values += cell.kind == ASSAY_CELL_NULL ? 0 : 1;
          if (cell.kind == ASSAY_CELL_UNTYPED || cell.kind == ASSAY_CELL_TEXT ||
              cell.kind == ASSAY_CELL_JSON) {
            add_spans(tallies[column], {cell.data, cell.size},
                      table.columns[column].mask.lookalikes);
          }
        }
      }
      context_.progress();
    };
    if (!is_server_ || !scan.columns.empty()) {
      provider.scan(scan, search);
    }
    if (rows > scan.row_limit) {
      give_up(fmt::format("only the first {} of `{}` were searched; raise limits.server_rows",
                          counted(scan.row_limit, "row"), table.name));
    }
    const std::string prefix =
        is_server_ || provider.tables().size() > 1 ? without_spans(mask_, table.name) + '.' : "";
    for (size_t column = 0; column < table.columns.size(); ++column) {
      const std::string& name = table.columns[column].name;
      const ColumnMask& planned = table.columns[column].mask;
      const bool is_acknowledged = mask_.acknowledges(name, table.name);
      if (planned.is_whole() || planned.kind) {
        list_planned(prefix + name, planned, !planned.is_whole(), is_acknowledged);
      }
      list_tallied(prefix + name, tallies[column], "value", is_acknowledged);
      for (const KeyMask& key : planned.keys) {
        if (key.is_whole) {
          list_planned(prefix + without_spans(mask_, key.path), key, false,
                       is_acknowledged || mask_.acknowledges(key.path, table.name));
        }
      }
    }
  }

  void search_document(const Offering& format, const Input& input, const Json& reading) {
    PluginCall call(context_, format, input, reading);
    const DocumentMask document(context_, format, call.input(), reading);
    KeyPaths paths(mask_, document.plan());
    std::map<std::string, Tally> tallies;
    document.read(call, [&](const MarkedEvents& marked) {
      for (size_t index = 0; index < marked.events.size(); ++index) {
        add_event(marked.events[index], marked.marks[index], paths, tallies);
      }
      context_.progress();
    });
    for (const auto& [path, tally] : tallies) {
      const auto planned = std::ranges::find(document.plan(), path, &KeyMask::path);
      const std::string name = path.empty() ? "text" : path;
      const size_t dot = name.rfind('.') + 1;
      const bool is_acknowledged =
          mask_.acknowledges(name.substr(dot), name.substr(0, std::max<size_t>(dot, 1) - 1));
      if (planned != document.plan().end() && planned->is_whole) {
        list_planned(name, *planned, false, is_acknowledged);
      } else {
        list_tallied(name, tally, "value", is_acknowledged);
      }
    }
    const std::vector<Finding> findings = call.findings().located(call.input());
    if (!findings.empty() && findings.front().severity != Severity::warning) {
      give_up(fmt::format("it does not read as {}; assay check says why", format.name));
    }
  }

  void add_event(const assay_event& event, const EventMark& mark, KeyPaths& paths,
                 std::map<std::string, Tally>& tallies) const {
    if (mark.field != nullptr && !mark.is_first) {
      return;
    }
    if (closes(event)) {
      paths.leave();
      return;
    }
    KeyPath& path = paths.path_of(event);
    const auto tally_of = [&](const std::string& name) -> Tally& {
      const auto known = tallies.find(name);
      return known != tallies.end()
                 ? known->second
                 : tallies[tallies.size() < most_keys ? without_spans(mask_, name) : "other keys"];
    };
    if (mark.key != nullptr) {
      Tally& keys = tally_of(path.parent->path);
      ++keys.values;
      add_spans(keys, path.name, {});
    }
    if (opens(event) && mark.field == nullptr) {
      paths.enter(event, path);
      return;
    }
    if (event.kind != ASSAY_EVENT_NULL) {
      Tally& tally = tally_of(path.path);
      ++tally.values;
      if (mark.is_whole()) {
        tally.add_whole(mark.kind);
      } else if (mark.partial != nullptr) {
        const uint64_t before = tally.with_spans;
        add_spans(tally, sdk::view(event.text), path.lookalikes);
        tally.with_spans = before + 1; // also if only the keys of JSON within it told
      }
    }
    paths.pass(event);
  }

  const JobContext& context_;
  const Mask mask_;
  const detect::Detector& detector_;
  SearchedFile result_;
  bool is_server_ = false;
};

SearchedFile search_file(JobContext& context, const std::string& path) {
  return FileSearch(context, path).run();
}

SearchedFile search_server_table(JobContext& context, const tables::TableFile& file) {
  return FileSearch(context, file.path).run_on_server(file);
}

} // namespace

const Job<tables::TableFile, SearchedFile> server_privacy_job{"server privacy",
                                                              search_server_table};
const Job<std::string, SearchedFile> privacy_job{"privacy", search_file};

} // namespace assay
