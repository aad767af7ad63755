#pragma once

#include "os/sanitizer.hpp"
#include "support/debian_tools.hpp"
#include "support/support.hpp"

namespace assay::test {

// The browser is slow, and runs none of the code that a sanitizer watches.
using InBrowser = boost::unit_test::enable_if<!os::is_sanitized && has_debian_tools>;

// What Chromium makes of the page, without the data and code that it came from.
inline std::string rendered_page(const std::string& path_and_fragment) {
  const Outcome browser =
      run({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking", "--dump-dom",
           "file://" + path_and_fragment});
  const size_t body = browser.out.find("</script>", browser.out.find("<script type=\"module\">"));
  BOOST_REQUIRE_MESSAGE(body != std::string::npos, browser.err);
  return browser.out.substr(body);
}

} // namespace assay::test
