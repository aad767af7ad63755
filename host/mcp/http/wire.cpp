#include "mcp/http/wire.hpp"

#include "base/clock.hpp"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

namespace assay::mcp {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Response = http::response<http::string_body>;

constexpr uint32_t max_header_bytes = 16U << 10U;
constexpr size_t max_buffer_bytes = 64U << 10U;
// Each so many bytes of a body earn the client more time, so that a trickle cannot hold a place.
constexpr size_t body_step = 64U << 10U;
constexpr int64_t linger_ms = 2000;

// A socket as Beast's synchronous stream.
struct Stream {
  template <typename Buffers> size_t read_some(const Buffers& buffers, beast::error_code& fault) {
    const auto first = *boost::asio::buffer_sequence_begin(buffers);
    const size_t size = socket.read(static_cast<char*>(first.data()), first.size(), deadline);
    fault = size == 0 ? boost::asio::error::eof : beast::error_code();
    return size;
  }
  template <typename Buffers> size_t write_some(const Buffers& buffers, beast::error_code& fault) {
    const std::string bytes = beast::buffers_to_string(buffers);
    fault = write(bytes) ? beast::error_code() : boost::asio::error::broken_pipe;
    return fault ? 0 : bytes.size();
  }
  // Beast demands that the throwing forms be declared.
  template <typename Buffers> size_t read_some(const Buffers& buffers);
  template <typename Buffers> size_t write_some(const Buffers& buffers);

  bool write(std::string_view bytes) {
    is_broken = is_broken || !socket.write(bytes, idle_ms);
    return !is_broken;
  }
  void renew_deadline() { deadline = monotonic_ms() + idle_ms; }

  const os::Socket& socket;
  int64_t idle_ms;
  int64_t deadline = 0;
  bool is_broken = false;
};

Response response_with(unsigned status, const Headers& headers) {
  Response response;
  response.result(status);
  response.set(http::field::cache_control, "no-store");
  response.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : headers) {
    response.set(name, value);
  }
  return response;
}

} // namespace

struct Wire::State {
  [[noreturn]] void refuse(const beast::error_code& fault) const {
    if (fault == http::error::body_limit) {
      throw Refusal(413, RpcError::too_large(max_megabytes));
    }
    if (fault == http::error::header_limit) {
      throw Refusal(431, fmt::format("the headers are over {} bytes", max_header_bytes));
    }
    if (fault == http::error::partial_message) {
      throw stream.socket.is_stopping()
          ? Refusal(503, RpcError::busy("the server is stopping"))
          : Refusal(408, "the request did not arrive whole in time (server.idle_ms)");
    }
    throw Refusal(400, fmt::format("this is not well-formed HTTP/1.1: {}", fault.message()));
  }

  void write(Response& response) {
    response.keep_alive(is_reusable);
    beast::error_code noted_by_stream;
    http::write(stream, response, noted_by_stream);
  }

  Stream stream;
  uint64_t max_megabytes;
  beast::flat_buffer buffer{max_buffer_bytes};
  std::optional<http::request_parser<http::string_body>> parser{};
  bool is_reusable = true;
};

Wire::Wire(const os::Socket& socket, int64_t idle_ms, uint64_t max_megabytes)
    : state_(new State{{socket, idle_ms}, max_megabytes}) {
  // Beast reads only as much at once as the buffer has room for.
  state_->buffer.reserve(max_buffer_bytes);
}

Wire::~Wire() {
  if (!state_->is_reusable) {
    socket().finish(monotonic_ms() + linger_ms);
  }
}

const os::Socket& Wire::socket() const { return state_->stream.socket; }

bool Wire::next_request() {
  if (!state_->is_reusable || state_->stream.is_broken) {
    return false;
  }
  auto& parser = state_->parser.emplace();
  parser.header_limit(max_header_bytes);
  parser.body_limit(state_->max_megabytes << 20U);
  state_->stream.renew_deadline();
  beast::error_code fault;
  http::read_header(state_->stream, state_->buffer, parser, fault);
  if (fault == http::error::end_of_stream) {
    return false;
  }
  if (fault) {
    state_->is_reusable = false;
    state_->refuse(fault);
  }
  return true;
}

std::string Wire::method() const { return state_->parser->get().method_string(); }

std::string Wire::path() const {
  const std::string target = state_->parser->get().target();
  return target.substr(0, target.find('?'));
}

std::optional<std::string> Wire::header(std::string_view name) const {
  std::optional<std::string> value;
  for (auto [field, end] = state_->parser->get().equal_range(name); field != end; ++field) {
    value = (value ? *value + ", " : "") + std::string(field->value());
  }
  return value;
}

std::string Wire::read_body(const std::function<void(size_t)>& grown) {
  auto& parser = *state_->parser;
  if (beast::iequals(header("Expect").value_or(""), "100-continue")) {
    state_->stream.write("HTTP/1.1 100 Continue\r\n\r\n");
  }
  std::string& body = parser.get().body();
  for (size_t next_step = 0; !parser.is_done();) {
    if (body.size() >= next_step) {
      next_step = body.size() + body_step;
      state_->stream.renew_deadline();
    }
    beast::error_code fault;
    http::read_some(state_->stream, state_->buffer, parser, fault);
    if (fault) {
      state_->is_reusable = false;
      state_->refuse(fault);
    }
    grown(body.size());
  }
  return std::move(body);
}

void Wire::respond(unsigned status, const Json& body, const Headers& headers) {
  // A body that was not read must not be taken for the next request. A client that is turned away
  // keeps no place.
  const auto& parser = *state_->parser;
  state_->is_reusable = state_->is_reusable && parser.is_done() && parser.keep_alive() &&
                        parser.get().version() == 11 && status != 401 && status != 403 &&
                        status != 503 && !socket().is_stopping();
  Response response = response_with(status, headers);
  if (state_->is_reusable) {
    response.set(http::field::keep_alive, fmt::format("timeout={}", state_->stream.idle_ms / 1000));
  }
  if (status == 503) {
    response.set(http::field::retry_after, "1");
  }
  if (!body.is_null()) {
    response.set(http::field::content_type, "application/json");
    response.body() = body.dump();
  }
  response.content_length(response.body().size());
  if (parser.get().method() == http::verb::head) {
    response.body().clear();
  }
  state_->write(response);
}

void Wire::start_events(const Headers& headers) {
  state_->is_reusable = false;
  Response response = response_with(200, headers);
  response.set(http::field::content_type, "text/event-stream");
  response.set("X-Accel-Buffering", "no");
  state_->write(response);
}

void Wire::send_event(const Json& message) {
  state_->stream.write(message.is_null() ? ":\n\n" : fmt::format("data: {}\n\n", message.dump()));
}

} // namespace assay::mcp
