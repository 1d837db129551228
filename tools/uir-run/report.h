// The lines that --show, --print and --time give.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "emit/emit.h"
#include "run/interpreter.h"
#include "run/work.h"

namespace uir {

// The nodes that --show names, with or without the %. Throws UsageError.
std::vector<NodeId> nodes_named(const Program& program, const std::vector<std::string>& names);

class Printout {
 public:
  // `most` elements of a value are written out, and `most` trips of a loop. 0 is all of them.
  explicit Printout(int64_t most) : most_(most == 0 ? INT64_MAX : most) {}

  void add_value(std::string_view name, const Tensor& value, std::string_view remark = "");
  // A runtime error leaves the trips before it in the report.
  void add_trips(std::string_view name, Interpreter& interpreter, NodeId node,
                 const RunInputs& inputs);

  const std::string& text() const { return text_; }

 private:
  int64_t most_;
  std::string text_;
};

std::string timing_line(double seconds, int64_t steps, const std::optional<Work>& step_work);
// A line for each kernel, with the median of its times.
std::string profile_table(const std::vector<KernelFacts>& kernels,
                          std::vector<std::vector<double>> seconds);

}  // namespace uir
