#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace handoff::sys {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

  /// Appends one read's worth to `into`. False at the end of the input.
  bool read_some(std::string& into) const;
  /// False if not all of it could be written; errno then says why.
  [[nodiscard]] bool write_all(std::string_view bytes) const;

 private:
  int number_ = -1;
};

/// Owns `number`, which the programs that are started from now on do not get.
Descriptor not_inherited(int number);

struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

/// Opens /dev/null as any of 0, 1 and 2 that is closed. A file of ours would otherwise get that
/// number, and with it our messages.
void fill_standard_descriptors();

/// Throws an EnvironmentError that ends in the description of errno.
[[noreturn]] void throw_errno(const std::string& action);

}  // namespace handoff::sys
