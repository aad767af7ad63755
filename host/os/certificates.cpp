#include "os/certificates.hpp"

#include "base/error.hpp"
#include "os/file.hpp"
#include "os/system.hpp"

namespace assay::os {

std::string trusted_certificates() {
  // Debian and Arch, Red Hat, SUSE.
  for (const std::string& path : std::initializer_list<std::string>{
           "/etc/ssl/certs/ca-certificates.crt",
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem",
           install_prefix() + "/lib/assay/runtime/cacert.pem"}) {
    if (const auto real = real_path_if_exists(path)) {
      return *real;
    }
  }
  fail("this system has no list of trusted certificates; install the package ca-certificates");
}

} // namespace assay::os
