#pragma once

#include <assay/container.h>
#include <assay/validator.hpp>

#include <functional>

namespace assay::sdk {

using Write = std::function<void(std::string_view bytes)>;
// Returns false after a finding that says why the member is not whole.
using Unpack = std::function<bool(const Write& write)>;
// Any thread may call it.
using OfferMember = std::function<void(std::string_view name, const Unpack& unpack)>;

inline void offer_to(const assay_member_sink* sink, const assay_call* call, std::string_view name,
                     const Unpack& unpack) {
  struct State {
    const assay_call* call;
    const Unpack& unpack;
  } state{call, unpack};
  const auto run = [](const assay_member* member, const assay_text_sink* bytes,
                      uint32_t* is_whole) {
    const State& self = *static_cast<State*>(member->state);
    const auto write = [&](std::string_view piece) {
      proceed_if_ok(bytes->accept(bytes->state, text(piece)));
    };
    return guarded(self.call, [&] { *is_whole = self.unpack(write) ? 1 : 0; });
  };
  const assay_member member{sizeof member, &state, text(name), run};
  proceed_if_ok(sink->accept(sink->state, &member));
}

template <void (*Visit)(const Call&, const OfferMember&)> Offer container(std::string_view format) {
  static constexpr assay_container table{
      sizeof table, [](const assay_call* call, const assay_member_sink* sink) {
        return guarded(call, [&] {
          Visit(Call(call), [&](std::string_view name, const Unpack& unpack) {
            offer_to(sink, call, name, unpack);
          });
        });
      }};
  return {ASSAY_CONTAINER_ID, format, &table};
}

// A container's validator.
template <void (*Visit)(const Call&, const OfferMember&)> void unpack_all(const Call& call) {
  Visit(call, [](std::string_view, const Unpack& unpack) { unpack([](std::string_view) {}); });
}

} // namespace assay::sdk
