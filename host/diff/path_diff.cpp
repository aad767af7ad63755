#include "diff/path_diff.hpp"

#include "base/digest.hpp"
#include "check/matching.hpp"
#include "diff/runner.hpp"
#include "masks/pseudonymizer.hpp"
#include "policy/reading.hpp"
#include "schema/decimal.hpp"
#include "schema/uri.hpp"
#include "tables/workspace.hpp"
#include "workers/documents.hpp"
#include "workers/host.hpp"

#include <assay/plugin.hpp>
#include <assay/spelling.hpp>

#include <array>
#include <map>
#include <set>

namespace assay {
namespace {

constexpr size_t listed_paths = 20;
// Below this, a change is told at the path that leads to it.
constexpr size_t deepest_path = 200;
constexpr uint32_t masked_kind = ASSAY_EVENT_OBJECT_END + 1;

// A value. Those within it follow it, up to `end`.
struct Node {
  uint64_t hash : 60;
  uint64_t kind : 4;
  uint32_t end;
  uint32_t key_at; // where the key's size, and then its bytes, lie
};
static_assert(masked_kind < 16);

// A file's documents, as the items of one list.
class Tree {
public:
  // Without `keeps_nodes` it makes only the digests.
  Tree(const JobContext& context, tables::Workspace& workspace, bool keeps_nodes)
      : context_(context), keeps_nodes_(keeps_nodes), nodes_(workspace), keys_(workspace) {}

  void read(const std::string& path, const ReadingOptions& given) {
    const Input input = context_.open(path, given.as.value_or(""));
    const Json reading = ReadingRules(context_.policy(), given.to_json()).for_file(path);
    const Offering* format = identify(context_.catalog(), input).format;
    if (format == nullptr || !format->offers("reader")) {
      fail("{}: it cannot be read as a document", path);
    }
    PluginCall call(context_, *format, input, reading);
    const DocumentMask mask(context_, *format, call.input(), reading);
    open(ASSAY_EVENT_ARRAY_BEGIN, {});
    mask.read(call, [&](const MarkedEvents& marked) {
      for (size_t index = 0; index < marked.events.size(); ++index) {
        add(marked.events[index], marked.marks[index]);
      }
    });
    if (call.findings().has_faults()) {
      fail("{}: it cannot be read whole; assay check says why", path);
    }
    if (has_masked_copy_) {
      fail("{}: a masked value is a copy of one under another key", path);
    }
    for (const Finding& warning : call.findings().located(call.input())) {
      doubts_.insert(warning.code);
    }
    input.require_unchanged();
    values_ = close();
  }

  Json digests() const {
    Json digests = Json::object({{"values", fmt::format("{:016x}", values_)},
                                 {"key_order", fmt::format("{:016x}", key_order_)}});
    if (has_masked_) {
      digests.set("masked", true);
    }
    for (const std::string& doubt : doubts_) {
      digests.slot("doubts").push(doubt);
    }
    return digests;
  }

  const Node& operator[](uint64_t node) const { return nodes_[node]; }
  bool is_one_document() const { return nodes_.size() > 1 && nodes_[1].end == nodes_.size(); }
  std::string_view key(uint64_t node) const { return key_at(nodes_[node].key_at); }
  std::vector<uint64_t> children(uint64_t node) const {
    std::vector<uint64_t> found;
    for (uint64_t child = node + 1; child < nodes_[node].end; child = nodes_[child].end) {
      found.push_back(child);
    }
    return found;
  }

private:
  struct Open {
    uint32_t kind;
    uint64_t node;
    uint64_t key_hash;
    uint64_t hash;
    size_t first_member;
  };

  void add(const assay_event& event, const EventMark& mark) {
    const std::string_view key = event.key.data != nullptr ? sdk::view(event.key) : "";
    if (mark.field != nullptr && (mark.is_whole() || mark.partial->has_masked_keys)) {
      if (mark.is_first) {
        open(masked_kind, key);
        close();
      }
      has_masked_ = true;
      has_masked_copy_ = has_masked_copy_ || (event.flags & ASSAY_EVENT_IS_COPY) != 0;
      return;
    }
    if (!closes(event)) {
      open(event.kind, key);
    }
    if (event.kind == ASSAY_EVENT_NUMBER) {
      open_.back().hash =
          quick_hash(schema::Decimal(sdk::view(event.text)).canonical(), event.kind);
    } else if (event.kind == ASSAY_EVENT_STRING) {
      const bool is_time = (event.flags & ASSAY_EVENT_IS_DATETIME) != 0;
      has_masked_ = has_masked_ || mark.partial != nullptr;
      open_.back().hash =
          quick_hash(mark.partial != nullptr ? mark.partial->text : sdk::view(event.text),
                     is_time ? 0 : event.kind);
    }
    if (!opens(event) && open_.size() > 1) {
      close();
    }
  }

  void open(uint32_t kind, std::string_view key) {
    open_.push_back({kind, nodes_.size(), quick_hash(key), kind, members_.size()});
    key_order_ = chain_hash(key_order_, open_.back().key_hash);
    if (keeps_nodes_) {
      nodes_.push({0, kind, 0, place_of(key, open_.back().key_hash)});
    }
  }

  std::string_view key_at(uint32_t place) const {
    return keys_.bytes().substr(place + sizeof(uint32_t), sdk::load<uint32_t>(&keys_[place]));
  }

  // Records repeat their keys, so a recent one is not stored again.
  uint32_t place_of(std::string_view key, uint64_t hash) {
    if (std::max(nodes_.size(), keys_.size() + key.size()) >= INT32_MAX) {
      fail("a document has over two billion values, or bytes in its keys");
    }
    std::optional<uint32_t>& place = recent_keys_[hash % recent_keys_.size()];
    if (!place || key_at(*place) != key) {
      place = keys_.size();
      keys_.append(sdk::bytes_of(static_cast<uint32_t>(key.size())));
      keys_.append(key);
    }
    return *place;
  }

  uint64_t close() {
    Open value = open_.back();
    open_.pop_back();
    // Members with the same key keep their order.
    const auto members = std::span(members_).subspan(value.first_member);
    std::sort(members.begin(), members.end());
    for (const auto& [key_hash, position, hash] : members) {
      value.hash = chain_hash(chain_hash(value.hash, key_hash), hash);
    }
    members_.resize(value.first_member);
    if (keeps_nodes_) {
      nodes_[value.node].hash = value.hash;
      nodes_[value.node].end = nodes_.size();
    }
    if (!open_.empty() && open_.back().kind == ASSAY_EVENT_OBJECT_BEGIN) {
      members_.push_back({value.key_hash, members_.size(), value.hash});
    } else if (!open_.empty()) {
      open_.back().hash = chain_hash(open_.back().hash, value.hash);
    }
    return value.hash;
  }

  const JobContext& context_;
  bool keeps_nodes_;
  tables::Buffer<Node> nodes_;
  tables::Buffer<char> keys_;
  std::array<std::optional<uint32_t>, 1024> recent_keys_{};
  std::vector<Open> open_;
  std::vector<std::array<uint64_t, 3>> members_; // of the open objects
  std::set<std::string> doubts_;
  bool has_masked_ = false;
  bool has_masked_copy_ = false;
  uint64_t values_ = 0;
  uint64_t key_order_ = 0;
};

class PathDiff {
public:
  PathDiff(const JobContext& context, const Tree& before, const Tree& after)
      : context_(context), before_(before), after_(after) {}

  Json run() {
    const uint64_t root = before_.is_one_document() && after_.is_one_document() ? 1 : 0;
    compare(root, root, "", 0);
    Json result = Json::object({{"before", before_.digests()},
                                {"after", after_.digests()},
                                {"are_lists", before_[root].kind == ASSAY_EVENT_ARRAY_BEGIN &&
                                                  after_[root].kind == ASSAY_EVENT_ARRAY_BEGIN}});
    for (const auto& [name, paths] : {std::pair{"added", &added_},
                                      {"removed", &removed_},
                                      {"changed", &changed_},
                                      {"reordered", &reordered_}}) {
      result.set(name, Json::object({{"count", paths->count}, {"first", paths->first}}));
    }
    return result;
  }

private:
  using Nodes = std::vector<uint64_t>;

  struct Paths {
    void add(const std::string& path) {
      if (count++ < listed_paths) {
        first.push_back(path);
      }
    }

    uint64_t count = 0;
    std::vector<std::string> first;
  };

  void compare(uint64_t old_node, uint64_t new_node, const std::string& path, size_t depth) {
    if (before_[old_node].hash == after_[new_node].hash) {
      return;
    }
    context_.progress();
    const uint32_t kind = before_[old_node].kind;
    const bool goes_on = kind == after_[new_node].kind && depth < deepest_path;
    if (goes_on && kind == ASSAY_EVENT_ARRAY_BEGIN) {
      compare_lists(before_.children(old_node), after_.children(new_node), path, depth);
    } else if (goes_on && kind == ASSAY_EVENT_OBJECT_BEGIN) {
      compare_objects(old_node, new_node, path, depth);
    } else {
      changed_.add(path);
    }
  }

  void compare_objects(uint64_t old_node, uint64_t new_node, const std::string& path,
                       size_t depth) {
    std::map<std::string_view, std::pair<Nodes, Nodes>> by_key;
    for (const uint64_t child : before_.children(old_node)) {
      by_key[before_.key(child)].first.push_back(child);
    }
    for (const uint64_t child : after_.children(new_node)) {
      by_key[after_.key(child)].second.push_back(child);
    }
    for (const auto& [key, nodes] : by_key) {
      const auto& [olds, news] = nodes;
      const std::string below = path + schema::pointer_step(without_spans(context_.mask(), key));
      if (olds.empty() || news.empty()) {
        (olds.empty() ? added_ : removed_).add(below);
      } else if (olds.size() == 1 && news.size() == 1) {
        compare(olds.front(), news.front(), below, depth + 1);
      } else {
        compare_lists(olds, news, below, depth);
      }
    }
  }

  static std::vector<Hashed> hashes_of(const Tree& tree, const Nodes& nodes) {
    std::vector<Hashed> items;
    items.reserve(nodes.size());
    for (const uint64_t node : nodes) {
      items.push_back({tree[node].hash, items.size()});
    }
    return items;
  }

  // Equal items pair wherever they are, so that one insertion is one change. The rest pair in
  // order.
  void compare_lists(const Nodes& olds, const Nodes& news, const std::string& path, size_t depth) {
    std::vector<Hashed> gone = hashes_of(before_, olds);
    std::vector<Hashed> come = hashes_of(after_, news);
    const bool is_same = gone == come;
    take_pairs(gone, come, [](uint64_t, uint64_t) {});
    if (!is_same && gone.empty() && come.empty()) {
      reordered_.add(path);
    }
    for (size_t index = 0; index < std::max(gone.size(), come.size()); ++index) {
      const bool is_there = index < come.size();
      const std::string below =
          fmt::format("{}/{}", path, (is_there ? come : gone)[index].position);
      if (is_there && index < gone.size()) {
        compare(olds[gone[index].position], news[come[index].position], below, depth + 1);
      } else {
        (is_there ? added_ : removed_).add(below);
      }
    }
  }

  const JobContext& context_;
  const Tree& before_;
  const Tree& after_;
  Paths added_;
  Paths removed_;
  Paths changed_;
  Paths reordered_;
};

struct DigestJob {
  std::string path;
  ReadingOptions reading;
};

Json digest(JobContext& context, const DigestJob& job) {
  tables::Workspace workspace(context.policy(), nullptr);
  Tree tree(context, workspace, false);
  tree.read(job.path, job.reading);
  return tree.digests();
}

struct CompareJob {
  std::string before;
  std::string after;
  ReadingOptions reading;
  SharedDescriptor scratch;
};

Json compare(JobContext& context, const CompareJob& job) {
  tables::Workspace workspace(context.policy(), job.scratch.get());
  Tree before(context, workspace, true);
  Tree after(context, workspace, true);
  before.read(job.before, job.reading);
  after.read(job.after, job.reading);
  return PathDiff(context, before, after).run();
}

const Job digest_job{"document digest", digest};
const Job compare_job{"document comparison", compare};

} // namespace

Json digest_document(const Runner& runner, const std::string& path, const ReadingOptions& reading) {
  return runner.run(digest_job, {path, reading});
}

Json compare_documents(Host& host, Control& control, const std::string& before,
                       const std::string& after, const ReadingOptions& reading) {
  return host.workers().run(compare_job, {before, after, reading, tables::try_scratch_file()},
                            control);
}

} // namespace assay
