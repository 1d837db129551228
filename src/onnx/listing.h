// The text of an imported program: what the outputs need, with the comments that describe it.
#pragma once

#include <string>
#include <vector>

#include <schema.pb.h>

#include "onnx/constants.h"
#include "onnx/import.h"
#include "onnx/report.h"

namespace uir::onnx {

// With --in-place, a buffer is marked as both an input and an output.
struct PortBuffer {
  Memory memory;
  Marks marks;
};

struct Traced {
  const proto::Model& model;
  Builder& builder;
  const Constants& constants;
  const std::vector<PortBuffer>& ports;
};

// Saves the large constants, one at a time.
std::string listing(const Traced& traced, const ImportOptions& options, Report& report);

}  // namespace uir::onnx
