// A source plugin at work on one input.
#pragma once

#include "workers/job.hpp"

#include <assay/source.h>

#include <functional>

namespace assay {

// What the plugin finds to be damage is thrown as Error, after which the object is of no use.
class SourceCall {
public:
  using Listener = std::function<void(const assay_batch&)>;

  // The first three must outlive this.
  SourceCall(const JobContext& context, const Offering& format, const Input& input, Json reading);

  // As the plugin names them.
  std::vector<std::string> tables();
  std::vector<std::string> columns(uint32_t table);
  // Unless `in_order`, `accept` runs on several threads at once.
  void scan(uint32_t table, const std::vector<uint32_t>& columns, const Listener& accept,
            bool in_order);
  // A scan that adds no warning, and leaves damage to be thrown by what comes next.
  void peek(uint32_t table, const std::vector<uint32_t>& columns, const Listener& accept,
            bool in_order);
  void require_sound();

  const JobContext& context() const { return context_; }
  const Offering& format() const { return format_; }
  const Input& input() const { return input_; }
  bool is_text() const { return format_.details["text"].is_true(); }
  // A change holds for later scans.
  Json& reading() { return reading_; }
  const Json& reading() const { return reading_; }
  PluginCall& call() { return call_; }
  const PluginCall& call() const { return call_; }

private:
  void deliver(uint32_t table, const std::vector<uint32_t>& columns, const Listener& accept,
               bool in_order);
  template <typename Ask> std::vector<std::string> names(Ask&& ask);

  const JobContext& context_;
  const Offering& format_;
  const Input& input_;
  Json reading_;
  const assay_source& source_;
  PluginCall call_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

} // namespace assay
