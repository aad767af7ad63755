#include "http.hpp"

#include <fmt/format.h>

#include <strings.h>

#include <algorithm>
#include <thread>

namespace assay::trino {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_wait = 50ms;
constexpr long seconds_to_connect = 15;

template <typename Value> void set(CURL* link, CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(link, option, value); code != CURLE_OK) {
    throw std::runtime_error(
        fmt::format("libcurl refused a setting: {}", curl_easy_strerror(code)));
  }
}

HeaderList list_of(const std::vector<std::string>& lines) {
  HeaderList list;
  for (const std::string& line : lines) {
    if (std::ranges::any_of(line, [](unsigned char byte) { return byte < ' '; })) {
      throw sdk::ServerError(ASSAY_SERVER_CONNECTION, "a name holds a control character");
    }
    curl_slist* longer = curl_slist_append(list.get(), line.c_str());
    if (longer == nullptr) {
      throw std::bad_alloc();
    }
    if (!list) {
      list.reset(longer);
    }
  }
  return list;
}

// No exception may pass through libcurl. A short count ends the transfer.
size_t append_to(char* bytes, size_t /*one*/, size_t size, void* body) noexcept {
  try {
    static_cast<std::string*>(body)->append(bytes, size);
    return size;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

bool is_passing(CURLcode code) {
  return code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR ||
         code == CURLE_SEND_ERROR;
}

class Url {
public:
  explicit Url(const std::string& text) : url_(curl_url()) {
    curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0);
  }

  std::string part(CURLUPart which) const {
    char* text = nullptr;
    curl_url_get(url_.get(), which, &text, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, Releaser<curl_free>> owner(text);
    return text != nullptr ? text : "";
  }

private:
  std::unique_ptr<CURLU, Releaser<curl_url_cleanup>> url_;
};

} // namespace

Http::Http(const assay_connection& settings, std::function<void()> on_wait)
    : on_wait_(std::move(on_wait)) {
  const auto copy = [](assay_text text) { return std::string(sdk::view(text)); };
  const bool has_tls = settings.ca_file.size > 0;
  if (!has_tls && settings.password.size > 0) {
    throw sdk::ServerError(ASSAY_SERVER_CONNECTION, "Trino takes a password only over TLS");
  }
  const std::string host = copy(settings.host);
  origin_ = fmt::format("{}://{}:{}", has_tls ? "https" : "http",
                        host.find(':') == host.npos ? host : '[' + host + ']', settings.port);
  route_ = list_of({fmt::format("::{}:", sdk::view(settings.address))});
  link_.reset(curl_easy_init());
  transfers_.reset(curl_multi_init());
  if (!link_ || !transfers_) {
    throw std::runtime_error("libcurl could not start");
  }
  CURL* link = link_.get();
  set(link, CURLOPT_CONNECT_TO, route_.get());
  set(link, CURLOPT_PROXY, "");
  set(link, CURLOPT_IPRESOLVE, long{CURL_IPRESOLVE_V4});
  set(link, CURLOPT_NOSIGNAL, 1L);
  set(link, CURLOPT_CONNECTTIMEOUT, seconds_to_connect);
  set(link, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(link, CURLOPT_USERAGENT, "assay");
  set(link, CURLOPT_ACCEPT_ENCODING, "gzip");
  set(link, CURLOPT_ERRORBUFFER, fault_.data());
  set(link, CURLOPT_WRITEFUNCTION, append_to);
  if (has_tls) {
    set(link, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    set(link, CURLOPT_CAINFO, copy(settings.ca_file).c_str());
    // Or the system's authorities would be trusted as well.
    set(link, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (settings.password.size > 0) {
    set(link, CURLOPT_USERNAME, copy(settings.user).c_str());
    set(link, CURLOPT_PASSWORD, copy(settings.password).c_str());
  }
}

Response Http::send(const Request& request) {
  CURL* link = link_.get();
  Response response;
  const HeaderList headers = list_of(request.headers);
  set(link, CURLOPT_URL, (origin_ + request.path).c_str());
  set(link, CURLOPT_HTTPHEADER, headers.get());
  set(link, CURLOPT_WRITEDATA, &response.body);
  set(link, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "POST") {
    set(link, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(link, CURLOPT_POSTFIELDS, request.body.data());
  } else {
    set(link, CURLOPT_HTTPGET, 1L);
  }
  fault_[0] = '\0';
  const CURLcode code = transfer();
  if (code == CURLE_WRITE_ERROR) {
    throw std::bad_alloc();
  }
  if (code != CURLE_OK) {
    response.fault = fault_[0] != '\0' ? fault_.data() : curl_easy_strerror(code);
    response.is_fault_passing = is_passing(code);
    return response;
  }
  curl_off_t seconds = 0;
  curl_easy_getinfo(link, CURLINFO_RESPONSE_CODE, &response.status);
  curl_easy_getinfo(link, CURLINFO_RETRY_AFTER, &seconds);
  response.retry_after = std::chrono::seconds(seconds);
  return response;
}

CURLcode Http::transfer() {
  const auto check = [](CURLMcode code) {
    if (code != CURLM_OK) {
      throw std::runtime_error(fmt::format("libcurl failed: {}", curl_multi_strerror(code)));
    }
  };
  CURLM* all = transfers_.get();
  check(curl_multi_add_handle(all, link_.get()));
  const auto remove = [&](CURL* link) { curl_multi_remove_handle(all, link); };
  const std::unique_ptr<CURL, decltype(remove)> added(link_.get(), remove);
  for (int count = 0;;) {
    on_wait_();
    check(curl_multi_perform(all, &count));
    if (const CURLMsg* done = curl_multi_info_read(all, &count)) {
      return done->data.result;
    }
    check(curl_multi_poll(all, nullptr, 0, longest_wait.count(), nullptr));
  }
}

std::string Http::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(link_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
             ? found->value
             : "";
}

void Http::pause(std::chrono::milliseconds time) const {
  for (; time > 0ms; time -= longest_wait) {
    on_wait_();
    std::this_thread::sleep_for(std::min(time, longest_wait));
  }
}

Http::Location Http::locate(const std::string& url) const {
  const Url given(url);
  const Url own(origin_);
  const auto is_same = [&](CURLUPart part) {
    return strcasecmp(given.part(part).c_str(), own.part(part).c_str()) == 0;
  };
  const std::string query = given.part(CURLUPART_QUERY);
  return {given.part(CURLUPART_PATH) + (query.empty() ? "" : "?") + query,
          is_same(CURLUPART_SCHEME) && is_same(CURLUPART_HOST) && is_same(CURLUPART_PORT)};
}

} // namespace assay::trino
