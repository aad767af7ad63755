#include "loader/container.hpp"

#include "base/paths.hpp"
#include "loader/library.hpp"
#include "loader/sinks.hpp"
#include "os/spill.hpp"

#include <assay/plugin.hpp>

#include <algorithm>

namespace assay {
namespace {

constexpr size_t largest_in_memory = size_t{1} << 20U;

} // namespace

std::string PackedFile::name() const {
  std::string name(sdk::view(member_.name));
  std::ranges::replace(name, '\\', '/');
  return name.ends_with('/') ? "" : normal_path("/", name).substr(1);
}

bool PackedFile::unpack(const std::function<void(std::string_view)>& write) const {
  Receiver receiver(call_, [&](assay_text bytes) { write(sdk::view(bytes)); });
  const auto sink = receiver.sink<assay_text_sink>();
  uint32_t is_whole = 0;
  sdk::proceed_if_ok(member_.unpack(&member_, &sink, &is_whole));
  return is_whole != 0;
}

std::optional<Input> PackedFile::unpack(os::SpillFile& spill, std::string name) const {
  std::string start;
  std::shared_ptr<os::SpilledBytes> spilled;
  const bool is_whole = unpack([&](std::string_view bytes) {
    if (!spilled && start.size() + bytes.size() <= largest_in_memory) {
      start += bytes;
      return;
    }
    if (!spilled) {
      spilled = std::make_shared<os::SpilledBytes>(spill);
      spilled->append(start);
    }
    spilled->append(bytes);
  });
  if (!is_whole) {
    return std::nullopt;
  }
  return spilled ? Input::from_spill(std::move(spilled), std::move(name))
                 : Input::from_bytes(start, std::move(name));
}

void PackedFile::verify() const {
  unpack([](std::string_view) {});
}

void visit_container(const Catalog& catalog, const Offering& format, PluginCall& call,
                     const std::function<void(const PackedFile&)>& accept) {
  auto receive = [&](const assay_member* member) {
    assay_status unpacking = ASSAY_OK;
    const assay_status accepting = call.shield([&] {
      try {
        accept(PackedFile(call, *member));
      } catch (const sdk::Interrupted& interrupted) {
        unpacking = interrupted.status;
      }
    });
    return unpacking != ASSAY_OK ? unpacking : accepting;
  };
  const assay_member_sink sink{sizeof sink, &receive, [](void* state, const assay_member* member) {
                                 return (*static_cast<decltype(receive)*>(state))(member);
                               }};
  call.finish(
      load_table<assay_container>(catalog, format, ASSAY_CONTAINER_ID).visit(call.abi(), &sink));
}

} // namespace assay
