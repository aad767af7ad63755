#include "base/reads.hpp"

#include <utility>

namespace assay {

void Reads::add(std::string_view source, std::string_view table) {
  const std::lock_guard lock(mutex_);
  for (const std::string_view name : {source, table}) {
    notes_.append(name.substr(0, name.find('\0'))).push_back('\0');
  }
}

void Reads::add_taken(std::string_view notes) {
  const std::lock_guard lock(mutex_);
  notes_.append(notes);
}

std::string Reads::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(notes_, {});
}

Reads& job_reads() {
  static Reads reads;
  return reads;
}

} // namespace assay
