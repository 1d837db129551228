// Runs two programs on the same inputs, and looks for one that tells them apart.
//
// The first program is the reference. An input on which it has a runtime error says nothing, since
// a pass may drop an error. One on which only the second has an error is a difference.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/interval.h"
#include "run/interpreter.h"

namespace uir {

constexpr double kFastMathTolerance = 1e-3;

struct CompareOptions {
  bool out = true;  // each of these three is compared if the reference has it
  bool buffers = true;
  bool asserts = false;
  // Two f32 results agree if they differ by at most this much, times the reference's size if that
  // is above 1. Anything but 0 also keeps the inputs moderate.
  double tolerance = 0;
  size_t trials = 0;  // 0 for as many as are quick
  uint64_t seed = 0;
  std::string first_name = "the first";
  std::string second_name = "the second";
  // Is told of each trial before it starts, if they are long.
  std::function<void(size_t trial, size_t trials)> on_long_trial;
};

// `a` is the reference. Any NaN matches any NaN.
bool agree(Scalar a, Scalar b, double tolerance);

struct Difference {
  std::string text;  // lines that say what differs, and on which input
  RunInputs inputs;
};

struct Comparison {
  size_t trials = 0;  // those on which the reference ran to the end
  std::optional<Difference> difference;
};

// A param that the results depend on, from either program.
struct FreeParam {
  std::string name;
  DType dtype;
  Shape shape;
  Interval limits;
};

class Comparer {
 public:
  // Gives the final buffers, in place of the second program's interpreter.
  using Kernel = std::function<std::vector<Tensor>(const RunInputs&)>;

  // The programs must outlive it.
  Comparer(const Program& first, const Program& second, CompareOptions options, Kernel kernel = {});

  // Compares what the programs take and give, and then runs the trials.
  Comparison compare();
  // One trial. What `inputs` leaves out is as each program says.
  Comparison compare_on(const RunInputs& inputs);

  const Program& first() const { return first_; }
  const Program& second() const { return second_; }
  const CompareOptions& options() const { return options_; }
  const std::map<uint32_t, FreeParam>& params() const { return params_; }

 private:
  std::string find_params();
  std::string compare_signatures() const;
  std::string compare_out(const RunInputs& inputs, bool& ran);
  std::string compare_buffers(const RunInputs& inputs, bool& ran);
  std::string compare_asserts(const RunInputs& inputs, bool& ran);
  std::string compare_tensors(const std::string& name, const Tensor& a, const Tensor& b) const;
  std::string inputs_text(const RunInputs& inputs) const;

  const Program& first_;
  const Program& second_;
  CompareOptions options_;
  Kernel kernel_;
  Interpreter run_first_;
  Interpreter run_second_;
  std::map<uint32_t, FreeParam> params_;  // by slot
};

}  // namespace uir
