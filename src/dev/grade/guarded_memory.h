// Memory that a child process shares with its parent, between pages that neither may touch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace uir {

class GuardedMemory {
 public:
  // Pages are whole, so only one edge of the bytes can lie against a guard.
  enum class Edge : uint8_t { End, Start };

  GuardedMemory(std::string_view bytes, Edge guarded);

  char* data() const { return data_; }
  std::string_view bytes() const { return {data_, size_}; }
  // Only for this process, and the children that it makes from now on.
  void set_accessible(bool is_accessible) const;
  // How far an address is from data(), if it is in this memory or its guards.
  std::optional<int64_t> offset_of(uintptr_t address) const;

 private:
  std::shared_ptr<void> mapping_;
  char* data_;
  size_t size_;
};

}  // namespace uir
