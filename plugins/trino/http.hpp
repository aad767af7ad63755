// HTTP requests to the connection's server, through libcurl.
#pragma once

#include "common/releaser.hpp"

#include <assay/server.hpp>

#include <curl/curl.h>

#include <chrono>
#include <functional>
#include <memory>

namespace assay::trino {

using HeaderList = std::unique_ptr<curl_slist, Releaser<curl_slist_free_all>>;

struct Request {
  std::string method = "GET";
  std::string path;
  std::vector<std::string> headers{};
  std::string body{};
};

struct Response {
  std::string fault; // why no whole response came, if none did
  bool is_fault_passing = false;
  long status = 0;
  std::chrono::seconds retry_after{};
  std::string body;
};

class Http {
public:
  // `on_wait` is called at least every 50 ms of any wait, and may throw to end it.
  Http(const assay_connection& settings, std::function<void()> on_wait);

  Response send(const Request& request);
  // Of the last response. It is empty if there was none.
  std::string header(const char* name) const;
  void pause(std::chrono::milliseconds time) const;

  struct Location {
    std::string path;
    bool is_on_server = false;
  };
  Location locate(const std::string& url) const;

private:
  CURLcode transfer();

  std::function<void()> on_wait_;
  std::string origin_;
  HeaderList route_;
  std::unique_ptr<CURLM, Releaser<curl_multi_cleanup>> transfers_;
  std::unique_ptr<CURL, Releaser<curl_easy_cleanup>> link_;
  std::array<char, CURL_ERROR_SIZE> fault_{};
};

} // namespace assay::trino
