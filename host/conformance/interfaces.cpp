#include "conformance/interfaces.hpp"

#include "base/digest.hpp"
#include "loader/library.hpp"

#include <assay/container.h>
#include <assay/filter.h>
#include <assay/plugin.hpp>
#include <assay/repair.h>
#include <assay/typed_source.h>
#include <assay/validator.h>
#include <assay/writer.h>

#include <span>

namespace assay::conformance {
namespace {

void exercise_validator(Trial& trial, const void* table) {
  const auto& validator = *static_cast<const assay_validator*>(table);
  if (trial.require(validator.validate != nullptr, "`validate` is NULL")) {
    trial.completed("validate", validator.validate(trial.abi()));
  }
}

struct EditWatcher {
  void see(const assay_edit* edits, uint64_t count) {
    for (const assay_edit& edit : std::span(edits, count)) {
      if (!trial.require(edit.size == sizeof edit, "an edit's `size` is not set")) {
        return;
      }
      trial.require(edit.kind >= ASSAY_EDIT_SYNTAX && edit.kind <= ASSAY_EDIT_LOSS,
                    "an edit's kind is unknown");
      trial.require(edit.begin <= edit.end && edit.end <= trial.input_size(),
                    "an edit lies outside the input");
      trial.require(edit.begin >= done, "edits overlap, or are out of order");
      trial.require(edit.reason.size > 0, "an edit has no reason");
      trial.require_fit_to_show(edit.reason, "an edit's reason");
      trial.absorb(quick_hash(sdk::view(edit.replacement), edit.begin + edit.end));
      done = edit.end;
    }
  }

  Trial& trial;
  uint64_t done = 0;
};

void exercise_repair(Trial& trial, const void* table) {
  const auto& repair = *static_cast<const assay_repair*>(table);
  EditWatcher watcher{trial};
  const assay_edit_sink sink{sizeof sink, &watcher, show_to<EditWatcher>};
  if (trial.require(repair.propose != nullptr, "`propose` is NULL")) {
    trial.completed("propose", repair.propose(trial.abi(), &sink));
  }
}

// Members may come from several threads, in any order.
struct MemberWatcher {
  assay_status see(const assay_member* member) {
    if (!trial.require(member->size == sizeof *member && member->unpack != nullptr,
                       "a member's `size` or `unpack` is not set")) {
      return trial.sink_status();
    }
    uint64_t size = 0;
    const assay_text_sink sink{sizeof sink, &size, [](void* total, assay_text bytes) {
                                 *static_cast<uint64_t*>(total) += bytes.size;
                                 return ASSAY_OK;
                               }};
    uint32_t is_whole = UINT32_MAX;
    if (const assay_status status = member->unpack(member, &sink, &is_whole); status != ASSAY_OK) {
      return status;
    }
    trial.require(is_whole <= 1, "`unpack` does not set `is_whole`");
    trial.absorb(quick_hash(sdk::view(member->name), size));
    return trial.sink_status();
  }

  Trial& trial;
};

void exercise_container(Trial& trial, const void* table) {
  const auto& container = *static_cast<const assay_container*>(table);
  MemberWatcher watcher{trial};
  const assay_member_sink sink{sizeof sink, &watcher, [](void* state, const assay_member* member) {
                                 return static_cast<MemberWatcher*>(state)->see(member);
                               }};
  if (trial.require(container.visit != nullptr, "`visit` is NULL")) {
    trial.completed("visit", container.visit(trial.abi(), &sink));
  }
}

struct OutcomeWatcher {
  void see(const assay_outcome* outcome) {
    trial.require(++outcomes == 1, "`prepare` gives more than one outcome");
    if (trial.require(outcome->size >= sizeof(assay_outcome), "an outcome's `size` is not set")) {
      trial.require(outcome->kind == ASSAY_OUTCOME_ERROR || outcome->kind == ASSAY_OUTCOME_REFUSED,
                    "`prepare` gives an outcome that is neither an error nor a refusal");
      trial.absorb(outcome->kind);
    }
  }

  Trial& trial;
  uint64_t outcomes = 0;
};

// The input stands for a script. Running one takes a script that the plugin understands.
void exercise_filter(Trial& trial, const void* table) {
  const auto& filter = *static_cast<const assay_filter*>(table);
  OutcomeWatcher watcher{trial};
  const assay_outcome_sink sink{sizeof sink, &watcher, show_to<OutcomeWatcher>};
  if (trial.require(filter.prepare != nullptr && filter.load != nullptr && filter.run != nullptr,
                    "one of the filter's functions is NULL")) {
    trial.completed("prepare", filter.prepare(trial.abi(), &sink));
  }
}

} // namespace

const Interface& Interface::revision_in(const Plugin& plugin, const std::string& offering) const {
  return later != nullptr && find_table(plugin, later->id, offering) != nullptr ? *later : *this;
}

const std::vector<Interface>& all_interfaces() {
  static const Interface typed_source{"source", ASSAY_TYPED_SOURCE_ID, sizeof(assay_typed_source),
                                      exercise_typed_source};
  static const std::vector<Interface> interfaces{
      {"validator", ASSAY_VALIDATOR_ID, sizeof(assay_validator), exercise_validator},
      {"reader", ASSAY_READER_ID, sizeof(assay_reader), exercise_reader},
      {"source", ASSAY_SOURCE_ID, sizeof(assay_source), exercise_source, &typed_source},
      {"database", ASSAY_DATABASE_ID, sizeof(assay_database), exercise_database},
      {"container", ASSAY_CONTAINER_ID, sizeof(assay_container), exercise_container},
      {"repair", ASSAY_REPAIR_ID, sizeof(assay_repair), exercise_repair},
      {"filter", ASSAY_FILTER_ID, sizeof(assay_filter), exercise_filter},
      {"writer", ASSAY_WRITER_ID, sizeof(assay_writer), exercise_writer}};
  return interfaces;
}

// The host's JSON parser would do, were it not for numbers past the range of a double.
bool is_json_number(std::string_view text) {
  const auto skip = [&](std::string_view letters, size_t most) {
    const size_t size = std::min({text.find_first_not_of(letters), text.size(), most});
    text.remove_prefix(size);
    return size > 0;
  };
  const auto digits = [&] { return skip("0123456789", SIZE_MAX); };
  skip("-", 1);
  if (!(skip("0", 1) || digits()) || (skip(".", 1) && !digits())) {
    return false;
  }
  if (skip("eE", 1)) {
    skip("+-", 1);
    return digits() && text.empty();
  }
  return text.empty();
}

} // namespace assay::conformance
