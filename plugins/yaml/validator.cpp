#include "yaml/alias_budget.hpp"
#include "yaml/core_schema.hpp"
#include "yaml/offers.hpp"

#include <unordered_set>
#include <utility>

namespace assay::yaml {
namespace {

// Streams through the documents, and remembers only the keys of open mappings and anchored scalars.
class Checker {
public:
  Checker(const sdk::Call& call, FlowIndent indent) : call_(call), aliases_(call) {
    try {
      Parser parser(call, indent);
      while (const Event* event = parser.next()) {
        add(*event);
      }
    } catch (const YamlError& fault) {
      fault_ = fault;
    }
  }

  const std::optional<YamlError>& fault() const { return fault_; }

  void report() const {
    report_each(ASSAY_SEVERITY_ERROR, repeats_,
                {"yaml.duplicate-key", "the mapping already has this key",
                 "remove or rename one of the two; most programs silently keep the last"});
    report_each(ASSAY_SEVERITY_WARNING, repeated_merges_,
                {"yaml.duplicate-merge", "the mapping already has a merge key",
                 "some programs refuse this; write one key with a list, as in <<: [*a, *b]"});
    report_each(ASSAY_SEVERITY_WARNING, missing_keys_,
                {"yaml.missing-key", "the entry after this point has no key before its colon",
                 "YAML 1.2 allows this, but many programs refuse it: add the key"});
    if (!fault_ && first_tag_) {
      call_.warning({"yaml.template",
                     "this looks like a template tag, and YAML reads it as a mapping in a mapping",
                     "render the template and check the result, or put the tag in quotes",
                     *first_tag_});
    }
    if (fault_) {
      call_.report(fault_->severity, fault_->finding);
    } else {
      call_.fact("documents", documents_);
    }
  }

private:
  struct Collection {
    bool is_mapping;
    bool at_key;
    bool has_merge = false;
    std::unordered_set<std::string> keys{};
  };

  void add(const Event& event) {
    if (event.type == Type::document_end) {
      ++documents_;
      anchored_.clear();
      aliases_.end_document();
      return;
    }
    aliases_.add(event);
    if (event.type == Type::end) {
      open_.pop_back();
      return;
    }
    if (event.type != Type::alias && event.anchor != no_anchor) {
      anchored_.push_back(identity(event));
    }
    if (!open_.empty() && open_.back().is_mapping &&
        std::exchange(open_.back().at_key, !open_.back().at_key)) {
      add_key(open_.back(), event);
    }
    if (event.type == Type::sequence || event.type == Type::mapping) {
      open_.push_back({event.type == Type::mapping, true});
    }
  }

  void add_key(Collection& mapping, const Event& key) {
    if (key.type == Type::mapping && !first_tag_ && key.begin > 0 &&
        call_.bytes().substr(key.begin - 1).starts_with("{{")) {
      first_tag_ = key.begin - 1;
    }
    if (key.type == Type::scalar && key.begin == key.end) {
      missing_keys_.push_back(key.begin);
    } else if (key.is_merge_key()) {
      if (std::exchange(mapping.has_merge, true)) {
        repeated_merges_.push_back(key.begin);
      }
    } else if (std::string name = identity(key);
               !name.empty() && !mapping.keys.insert(std::move(name)).second) {
      repeats_.push_back(key.begin);
    }
  }

  // Equal for equal scalars, such as 16 and 0x10. Empty for a list or mapping.
  std::string identity(const Event& event) {
    if (event.type != Type::scalar) {
      return event.type == Type::alias ? anchored_[event.anchor] : "";
    }
    const Value value = resolve(event, scratch_);
    std::string name(1, static_cast<char>('0' + value.kind));
    name += value.text;
    return value.lost_tag ? name.append(1, '\0').append(event.tag) : name;
  }

  void report_each(uint32_t severity, const std::vector<uint64_t>& offsets,
                   sdk::Finding finding) const {
    for (const uint64_t offset : offsets) {
      finding.offset = offset;
      call_.report(severity, finding);
    }
  }

  const sdk::Call& call_;
  AliasBudget aliases_;
  std::vector<Collection> open_;
  std::vector<std::string> anchored_;
  std::vector<uint64_t> repeats_;
  std::vector<uint64_t> repeated_merges_;
  std::vector<uint64_t> missing_keys_;
  std::optional<uint64_t> first_tag_;
  std::string scratch_;
  uint64_t documents_ = 0;
  std::optional<YamlError> fault_;
};

} // namespace

void validate(const sdk::Call& call) {
  if (!require_text(call)) {
    return;
  }
  const Checker strict(call, FlowIndent::strict);
  if (strict.fault() && strict.fault()->finding.code == flow_indent_code) {
    if (const Checker lenient(call, FlowIndent::free); !lenient.fault()) {
      sdk::Finding warning = strict.fault()->finding;
      warning.help = "most programs accept this, but YAML 1.2 does not: indent the line";
      call.warning(warning);
      lenient.report();
      return;
    }
  }
  strict.report();
}

} // namespace assay::yaml
