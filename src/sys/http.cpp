#include "sys/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <exception>
#include <memory>

#include "sys/environment.hpp"
#include "sys/error.hpp"

namespace handoff::sys {
namespace {

constexpr long connect_seconds = 30;
constexpr int poll_milliseconds = 50;

struct Transfer {
  CURL* handle = nullptr;
  const std::function<void(const HttpResponse&, std::string_view)>* on_body = nullptr;
  HttpResponse response;
  std::exception_ptr thrown;  ///< held back, because it must not pass through libcurl
};

std::size_t take_header(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  long status = 0;
  curl_easy_getinfo(transfer.handle, CURLINFO_RESPONSE_CODE, &status);
  transfer.response.status = static_cast<int>(status);

  const std::string_view line(data, size);
  const std::size_t colon = line.find(':');
  const std::size_t first = line.find_first_not_of(" \t\r\n", colon + 1);
  if (colon == std::string_view::npos || first == std::string_view::npos) return size;
  std::string name(line.substr(0, colon));
  std::ranges::transform(name, name.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  transfer.response.headers[name] =
      line.substr(first, line.find_last_not_of(" \t\r\n") + 1 - first);
  return size;
}

std::size_t take_body(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  try {
    (*transfer.on_body)(transfer.response, {data, size});
    return size;
  } catch (...) {
    transfer.thrown = std::current_exception();
    return 0;
  }
}

/// One program serves every distribution, so it cannot have been told where they are.
std::optional<Path> trusted_certificates() {
  for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (std::string given = variable(name); !given.empty()) return given;
  }
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_file(file)) return file;
  }
  return std::nullopt;
}

/// Drives the transfer ourselves, so that a silent server does not delay `should_stop`.
CURLcode perform(CURL* handle, const std::function<bool()>& should_stop) {
  const auto release = [handle](CURLM* multi) {
    curl_multi_remove_handle(multi, handle);
    curl_multi_cleanup(multi);
  };
  const std::unique_ptr<CURLM, decltype(release)> multi(curl_multi_init(), release);
  curl_multi_add_handle(multi.get(), handle);
  for (int running = 0; curl_multi_perform(multi.get(), &running) == CURLM_OK && running > 0;) {
    if (should_stop()) return CURLE_ABORTED_BY_CALLBACK;
    curl_multi_poll(multi.get(), nullptr, 0, poll_milliseconds, nullptr);
  }
  int left = 0;
  const CURLMsg* message = curl_multi_info_read(multi.get(), &left);
  return message == nullptr ? CURLE_FAILED_INIT : message->data.result;
}

}  // namespace

HttpResponse send(const HttpRequest& request,
                  const std::function<void(const HttpResponse&, std::string_view)>& on_body,
                  const std::function<bool()>& should_stop) {
  static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  std::array<char, CURL_ERROR_SIZE> detail{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_slist_append(nullptr, "Expect:"),
                                                             curl_slist_free_all);
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  if (initialized != CURLE_OK || !handle) throw EnvironmentError("cannot set up libcurl");
  for (const auto& [name, value] : request.headers) {
    headers.reset(
        curl_slist_append(headers.release(), std::string(name).append(": ").append(value).c_str()));
  }
  Transfer transfer{handle.get(), &on_body};
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(handle.get(), option, value);
  };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  if (const auto file = trusted_certificates()) set(CURLOPT_CAINFO, file->c_str());
  if (const std::string folder = variable("SSL_CERT_DIR"); is_folder(folder))
    set(CURLOPT_CAPATH, folder.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, &transfer);
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &transfer);
  if (request.method == "POST") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.data());
  }

  const CURLcode code = perform(handle.get(), should_stop);
  if (transfer.thrown) std::rethrow_exception(transfer.thrown);
  if (code != CURLE_OK)
    transfer.response.failure = detail[0] != 0 ? detail.data() : curl_easy_strerror(code);
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    transfer.response.is_untrusted = true;
    transfer.response.failure +=
        " (install ca-certificates, or name the server's signer in SSL_CERT_FILE)";
  }
  return std::move(transfer.response);
}

}  // namespace handoff::sys
