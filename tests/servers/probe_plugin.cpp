// A server plugin whose tables name what its worker could do. Its URL's database is another port of
// 127.0.0.1, and its schema a file.
#include <assay/server.hpp>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

ASSAY_MANIFEST(R"toml(
name = "probe"
description = "Tries its worker's limits"

[servers.probe]
port = 1
)toml");

namespace {

using namespace assay;

class Probe {
public:
  Probe(const sdk::Call& /*call*/, const assay_connection& connection)
      : other_port_(std::stoi(std::string(sdk::view(connection.database)))),
        file_(sdk::view(connection.schema)) {}

  std::vector<sdk::ServerTable> tables() const {
    sockaddr_in other{};
    other.sin_family = AF_INET;
    other.sin_port = htons(other_port_);
    other.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    const int stream = socket(AF_INET, SOCK_STREAM, 0);
    const bool has_connected =
        connect(stream, reinterpret_cast<sockaddr*>(&other), sizeof other) == 0;
    return {{has_connected ? "connected" : "not_connected"},
            {socket(AF_INET, SOCK_DGRAM, 0) >= 0 ? "datagrams" : "no_datagrams"},
            {open(file_.c_str(), O_RDONLY) >= 0 ? "file" : "no_file"},
            {std::getenv("OTHER_PASSWORD") != nullptr ? "variable" : "no_variable"}};
  }

  std::vector<sdk::ServerColumn> columns(std::string_view /*table*/) const { return {}; }

  // A kind of item from a later SDK.
  std::vector<sdk::PlanItem> explain(const assay_statement& /*statement*/) const {
    return {{.kind = 99, .reason = "something new"}};
  }

  void run(const assay_statement& /*statement*/, sdk::ResultWriter& writer) const {
    writer.begin({{{"count", {sdk::DataType::Kind::integer, 8}}}});
    writer.add("3");
    writer.end_row();
  }

private:
  uint16_t other_port_;
  std::string file_;
};

} // namespace

ASSAY_OFFERS(sdk::server<Probe>("probe"))
