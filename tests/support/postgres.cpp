#include "support/postgres.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

namespace fs = std::filesystem;

namespace assay::test {
namespace {

std::string program(const std::string& name) {
  std::vector<std::string> folders = split(os::environment("PATH").value_or(""), ':');
  std::error_code absent;
  for (const auto& version : fs::directory_iterator("/usr/lib/postgresql", absent)) {
    folders.push_back(version.path() / "bin");
  }
  for (const fs::path folder : folders) {
    if (fs::exists(folder / "initdb", absent)) {
      return fs::canonical(folder / "initdb").replace_filename(name);
    }
  }
  fail("PostgreSQL's initdb is not on the PATH; ./dev test installs it");
}

bool comes_true(const std::function<bool()>& condition) {
  constexpr int64_t patience_ms = 120'000;
  for (const int64_t end = monotonic_ms() + patience_ms; monotonic_ms() < end;) {
    if (condition()) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return false;
}

} // namespace

SilentPort::SilentPort() : socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* general = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket.number(), general, size) != 0 || listen(socket.number(), SOMAXCONN) != 0 ||
      getsockname(socket.number(), general, &size) != 0) {
    os::fail_on("a port of 127.0.0.1");
  }
  number = ntohs(address.sin_port);
}

// PostgreSQL does not run as root.
Postgres::Postgres(Arguments settings)
    : settings_(std::move(settings)), port_(SilentPort().number) {
  fs::permissions(folder_.path(), fs::perms::all);
  const Outcome made = run({program("initdb"), "--username=postgres", "--encoding=UTF8",
                            "--locale=C", "--auth=trust", "--no-sync", folder_.path("data")},
                           {.directory = folder_.path(), .unprivileged = true});
  if (made.status != 0) {
    fail("initdb failed: {}", made.err);
  }
  folder_.write("data/pg_hba.conf", "host all postgres 127.0.0.1/32 trust\n"
                                    "host all all 127.0.0.1/32 scram-sha-256\n");
  start();
  sql(fmt::format("CREATE DATABASE shop; CREATE ROLE reader LOGIN PASSWORD '{}' IN ROLE "
                  "pg_read_all_data",
                  password),
      "postgres");
}

void Postgres::start() {
  Arguments command{"setpriv", "--pdeathsig=QUIT", program("postgres"), "-D", folder_.path("data")};
  Arguments settings{"listen_addresses=127.0.0.1", fmt::format("port={}", port_), "fsync=off",
                     "unix_socket_directories=", "autovacuum=off"};
  settings.insert(settings.end(), settings_.begin(), settings_.end());
  for (const std::string& setting : settings) {
    command.insert(command.end(), {"-c", setting});
  }
  const os::Descriptor log(open(folder_.write("log", "").c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
  pid_ = test::start(command, {.directory = folder_.path(), .unprivileged = true}, folder_,
                     {log.number(), log.number(), log.number()});
  if (!comes_true([&] { return psql("SELECT 1", "postgres").status == 0; })) {
    stop();
    fail("PostgreSQL did not start: {}", read_file(folder_.path("log")));
  }
}

void Postgres::stop() {
  if (pid_ > 0) {
    kill(pid_, SIGQUIT);
    wait_for(std::exchange(pid_, 0));
  }
}

Outcome Postgres::psql(const std::string& script, const std::string& database) const {
  return run({program("psql"), "--no-psqlrc", "--quiet", "--no-align", "--tuples-only",
              "--set=ON_ERROR_STOP=1",
              fmt::format("host=127.0.0.1 port={} user=postgres dbname={} client_encoding=UTF8",
                          port_, database)},
             {.input = script});
}

std::string Postgres::sql(const std::string& script, const std::string& database) const {
  const Outcome outcome = psql(script, database);
  if (outcome.status != 0) {
    fail("psql failed: {}", outcome.err);
  }
  return outcome.out.substr(0, outcome.out.rfind('\n'));
}

void Postgres::await(const std::string& query, const std::string& expected) const {
  if (!comes_true([&] { return sql(query) == expected; })) {
    fail("`{}` never gave {}", query, expected);
  }
}

std::string Postgres::connection(const std::string& name, const std::string& tables,
                                 const std::string& schema) const {
  return fmt::format(R"([[connections]]
name = "{}"
url = "postgresql://reader@127.0.0.1:{}/shop/{}"
password_env = "SHOP_PASSWORD"
tls = false
tables = {}
)",
                     name, port_, schema, tables);
}

Arguments Postgres::environment() { return {fmt::format("SHOP_PASSWORD={}", password)}; }

} // namespace assay::test
