#include "os/user.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>

namespace assay::os {

const std::string& user_name() {
  static const std::string name = [] {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> text;
    getpwuid_r(geteuid(), &entry, text.data(), text.size(), &found);
    return found != nullptr ? std::string(found->pw_name) : std::to_string(geteuid());
  }();
  return name;
}

} // namespace assay::os
