#pragma once

#include <string>

namespace assay {

// Who made a call, beside the account that Assay runs as. What is not known is empty.
struct Caller {
  std::string client{};  // the program, by its own word
  std::string token{};   // the name of the bearer token, never the token
  std::string address{}; // of the other end of the connection
};

} // namespace assay
