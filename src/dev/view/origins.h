// Source lines for the output of a pass that does not say where its statements came from.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "lang/text/source.h"

namespace uir {

// It goes by names: %sum_acc came from where %sum did.
class NameTracer {
 public:
  // Learns the names of an earlier stage, whose origins are known.
  void learn(const Source& source);
  // A copy of `source`, in which each statement has the origin that it says, or else that of its
  // name, or else that of its first user.
  std::shared_ptr<Source> traced(const Source& source) const;

 private:
  uint32_t origin_of(std::string_view name) const;

  absl::flat_hash_map<std::string, uint32_t> origins_;
};

}  // namespace uir
