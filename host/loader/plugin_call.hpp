#pragma once

#include "base/error.hpp"
#include "loader/catalog.hpp"
#include "loader/findings.hpp"
#include "loader/input.hpp"

#include <list>
#include <set>

namespace assay {

// What plugin calls need from the process that they run in.
class PluginEnvironment {
public:
  virtual ~PluginEnvironment() = default;

  virtual const Catalog& catalog() const = 0;
  // {setting: value} for this plugin.
  virtual const Json& settings(std::string_view plugin) const = 0;
  virtual size_t max_findings() const = 0;
  // Whether the policy lets a plugin read this absolute path.
  virtual bool may_read(const std::string& path) const = 0;
  // Shows life, counts `bytes` as done, and returns whether to go on. Any thread may call it.
  virtual bool advance(uint64_t bytes) const = 0;
};

// A plugin gave up. It may have left its process in any state, so the worker is replaced.
class PluginFailure : public Error {
public:
  explicit PluginFailure(const std::string& message) : Error(Kind::failed, message) {}
};

// One plugin at work on one input: the host's side of `assay_call`.
class PluginCall {
public:
  // `reading` holds the reading options. If it names an encoding and the format is text, the
  // plugin sees the input converted; bytes that do not decode are an error finding from the start.
  PluginCall(const PluginEnvironment& environment, const Offering& offering, const Input& input,
             const Json& reading);
  PluginCall(const PluginCall&) = delete;
  PluginCall& operator=(const PluginCall&) = delete;

  const assay_call* abi() const { return &abi_; }
  // What the plugin sees, and what offsets refer to.
  const Input& input() const { return decoded_ ? *decoded_ : original_; }

  // Makes `table` the answer to assay_call::service for this id.
  void lend(std::string service_id, const void* table);

  // Runs `body` inside a callback from the plugin. An exception stops the plugin; `finish` rethrows
  // it.
  template <typename Body> assay_status shield(Body&& body) noexcept {
    try {
      body();
      return ASSAY_OK;
    } catch (...) {
      keep_exception();
      return ASSAY_STOPPED;
    }
  }

  // Takes what a plugin's function returned. Throws Error unless it did its job.
  void finish(assay_status status);

  Findings& findings() { return findings_; }
  const Json& facts() const { return facts_; }

private:
  struct Services;

  void keep_exception() noexcept;

  const PluginEnvironment& environment_;
  const Offering& offering_;
  const Input& original_;
  const Json& reading_;
  std::string extension_;
  std::optional<Input> decoded_;
  Findings findings_;
  assay_call abi_{};
  std::vector<std::pair<std::string, const void*>> lent_;

  std::mutex mutex_; // guards what follows
  Json facts_;
  std::string failure_;
  std::exception_ptr exception_;
  std::list<Input> related_;
  std::set<std::string> settings_given_; // they must outlast any change to `reading_`
};

} // namespace assay
