// A source plugin at work on one input.
#pragma once

#include "loader/open_source.hpp"
#include "workers/job.hpp"

namespace assay {

// What the plugin finds to be damage is thrown as Error, after which the object is of no use.
class SourceCall {
public:
  using Listener = OpenSource::Listener;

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

  bool is_typed() const { return source_.is_typed(); }
  // Null unless the source declares its types.
  const DeclaredTable* declared(uint32_t table);
  // For a table that is `declared`: its rows as they are, where `scan` spells each value out.
  void scan_typed(const SourceScan& asked, const OpenSource::TypedListener& accept);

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
  PluginCall& sound_call();

  const JobContext& context_;
  const Offering& format_;
  const Input& input_;
  Json reading_;
  PluginCall call_;
  OpenSource source_;
};

} // namespace assay
