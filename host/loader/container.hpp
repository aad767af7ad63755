// The host's side of `assay.container/1`.
#pragma once

#include "loader/plugin_call.hpp"

#include <assay/container.h>

#include <functional>

namespace assay {

// One file in a container, while the plugin offers it. It can be unpacked once.
class PackedFile {
public:
  PackedFile(PluginCall& call, const assay_member& member) : call_(call), member_(member) {}

  // From the top of the archive, with `/` between folders and no `.` or `..`. Empty for a folder,
  // and in a container of one file.
  std::string name() const;
  // Nothing after a finding of the call.
  std::optional<Input> unpack(os::SpillFile& spill, std::string name) const;
  // Unpacks it only for the findings.
  void verify() const;

private:
  bool unpack(const std::function<void(std::string_view)>& write) const;

  PluginCall& call_;
  const assay_member& member_;
};

// `accept` may run on several threads at once.
void visit_container(const Catalog& catalog, const Offering& format, PluginCall& call,
                     const std::function<void(const PackedFile&)>& accept);

} // namespace assay
