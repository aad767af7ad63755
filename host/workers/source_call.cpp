#include "workers/source_call.hpp"

#include <algorithm>
#include <atomic>
#include <span>

namespace assay {
namespace {

// Gaps and shared text cost a file almost nothing, but each is a cell to load.
class ExpansionLimit {
public:
  ExpansionLimit(uint64_t ratio, const Input& input, bool shares_text)
      : name_(input.name()), ratio_(ratio), shares_text_(shares_text),
        most_bytes_(std::max(always_allowed, ratio * input.bytes().size())) {}

  // Any number of threads at once.
  void count(const assay_batch& batch, size_t columns) {
    uint64_t bytes = batch.rows * columns * bytes_per_cell;
    for (size_t slot = 0; shares_text_ && slot < columns; ++slot) {
      for (const assay_cell& cell : std::span(batch.columns[slot], batch.rows)) {
        bytes += cell.size;
      }
    }
    add(bytes);
  }

  // A dictionary's text is loaded once, and the source bounds how far its other text unpacks.
  void count(const TypedBatch& batch) {
    add(batch.rows * std::max<size_t>(batch.columns.size(), 1) * bytes_per_code);
  }

private:
  void add(uint64_t bytes) {
    if ((bytes_ += bytes) > most_bytes_) {
      refuse("{}: its cells, the empty ones too, take over {} times the file's size; query fewer "
             "columns, or have the owner raise limits.max_table_ratio",
             name_, ratio_);
    }
  }

  static constexpr uint64_t always_allowed = uint64_t{2} << 30U;
  static constexpr uint64_t bytes_per_cell = 16;
  static constexpr uint64_t bytes_per_code = 1;

  const std::string& name_;
  uint64_t ratio_;
  bool shares_text_;
  uint64_t most_bytes_;
  std::atomic<uint64_t> bytes_ = 0;
};

// Puts the warnings back as they were when it was made.
class WarningsKept {
public:
  WarningsKept(PluginCall& call, size_t limit)
      : call_(call), limit_(limit), kept_(call.findings().located(call.input())) {}

  void restore() {
    Findings& findings = call_.findings();
    if (!findings.has_faults()) {
      std::destroy_at(&findings);
      std::construct_at(&findings, limit_);
      std::ranges::for_each(kept_, [&](const Finding& finding) { findings.add(finding); });
    }
  }

private:
  PluginCall& call_;
  size_t limit_;
  std::vector<Finding> kept_;
};

} // namespace

SourceCall::SourceCall(const JobContext& context, const Offering& format, const Input& input,
                       Json reading)
    : context_(context), format_(format), input_(input), reading_(std::move(reading)),
      call_(context, format, input, reading_), source_(context.catalog(), format, sound_call()) {
  require_sound();
}

// The text may not have decoded.
PluginCall& SourceCall::sound_call() {
  require_sound();
  return call_;
}

std::vector<std::string> SourceCall::tables() {
  std::vector<std::string> names = source_.tables();
  require_sound();
  return names;
}

std::vector<std::string> SourceCall::columns(uint32_t table) {
  std::vector<std::string> names = source_.columns(table);
  require_sound();
  return names;
}

const DeclaredTable* SourceCall::declared(uint32_t table) {
  if (!source_.is_typed()) {
    return nullptr;
  }
  const DeclaredTable& described = source_.describe(table);
  require_sound();
  return &described;
}

void SourceCall::deliver(uint32_t table, const std::vector<uint32_t>& columns,
                         const Listener& accept, bool in_order) {
  ExpansionLimit limit(context_.policy()["limits.max_table_ratio"].count(), input_, !is_text());
  source_.scan({table, columns, in_order}, [&](const assay_batch& batch) {
    limit.count(batch, columns.size());
    accept(batch);
  });
}

void SourceCall::scan_typed(const SourceScan& asked, const OpenSource::TypedListener& accept) {
  ExpansionLimit limit(context_.policy()["limits.max_table_ratio"].count(), input_, false);
  source_.scan_typed(asked, [&](const TypedBatch& batch) {
    limit.count(batch);
    accept(batch);
  });
  require_sound();
  input_.require_unchanged();
}

void SourceCall::scan(uint32_t table, const std::vector<uint32_t>& columns, const Listener& accept,
                      bool in_order) {
  deliver(table, columns, accept, in_order);
  require_sound();
  input_.require_unchanged();
}

void SourceCall::peek(uint32_t table, const std::vector<uint32_t>& columns, const Listener& accept,
                      bool in_order) {
  WarningsKept warnings(call_, context_.max_findings());
  try {
    deliver(table, columns, accept, in_order);
  } catch (...) {
    warnings.restore();
    throw;
  }
  warnings.restore();
}

void SourceCall::require_sound() {
  if (!call_.findings().has_faults()) {
    return;
  }
  const Finding first = call_.findings().located(call_.input()).front();
  fail("{}: {}{}{}{}", input_.name(), first.member.empty() ? "" : first.member + ": ",
       first.line == 0 ? "" : fmt::format("line {}: ", first.line), first.message,
       first.help.empty() ? "" : "; " + first.help);
}

} // namespace assay
