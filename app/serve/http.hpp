#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// Requests and responses apart from the HTTP library, which is slow to compile and needs sockets.
namespace motes::serve {

// Passes a request's body to its argument, piece by piece. False if the connection broke.
using BodyReader = std::function<bool(const std::function<void(std::string_view)>&)>;

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query = {};
  std::string host = {};
  std::optional<std::string> origin = {};
  std::string local_address = {};            // at which the connection arrived
  std::optional<std::uint64_t> length = {};  // of a body that can be read
  BodyReader read_body = {};

  // Empty if it is absent.
  [[nodiscard]] std::string parameter(const std::string& name) const {
    const auto found = query.find(name);
    return found == query.end() ? "" : found->second;
  }
};

struct Response {
  int status = 200;
  std::string content_type = {};
  std::shared_ptr<const std::string> body = {};  // shared, since one picture goes to every viewer
  std::filesystem::path file = {};               // in place of a body
  std::map<std::string, std::string> headers = {};
  std::function<void(bool whole)> on_sent = {};
};

// A request that is answered with this status and message.
struct Refusal : std::runtime_error {
  Refusal(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

}  // namespace motes::serve
