// The sizes of the inputs' symbolic dimensions. One that has no name is called INPUT:AXIS.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <schema.pb.h>

#include "onnx/report.h"

namespace uir::onnx {

// Some exporters write -1 for a size that they leave open.
std::optional<int64_t> fixed_size(const proto::Port::Dimension& dimension);

class Dimensions {
 public:
  // Throws UsageError if `given` has a name that no input uses.
  Dimensions(const proto::Graph& graph, std::map<std::string, int64_t> given);

  // Takes the sizes that are still open from an input's real shape.
  void learn(const proto::Port& input, const Shape& shape);
  // Sets a batch dimension to 1 and gives a note for it. Any other open one is a fault.
  std::vector<std::string> settle(const std::vector<const proto::Port*>& inputs, Report& report);
  Shape shape_of(const proto::Port& input) const;

 private:
  std::map<std::string, int64_t> sizes_;
};

}  // namespace uir::onnx
