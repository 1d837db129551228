// Runs a program as the language defines it.
//
// It works on the graph, not on a nest, and rewrites nothing but calls. That makes it a judge of
// the passes that shares none of their mistakes. Each question is answered from fresh memory, by
// running only the nodes that the answer depends on.
//
//   Interpreter interpreter(program);
//   interpreter.check_asserts().holds();
//   interpreter.final_buffers({.buffers = {{0, Tensor::of(std::vector{1.0F, 2.0F}).bits}}});
//   interpreter.out({.params = {{0, Tensor::of(Scalar::of(7))}}});
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ir/error.h"
#include "ir/program.h"
#include "lang/text/rules.h"
#include "run/tensor.h"

namespace uir {

struct RunInputs {
  // By position in Program::buffers. A buffer that is left out starts as the program says.
  std::map<size_t, Bits> buffers;
  // By slot. Reaching a free param that has no value of its type is a runtime error.
  std::map<uint32_t, Tensor> params;
  // A step is one scalar op, or one element of a tensor op.
  uint64_t max_steps = UINT64_MAX;
};

// Division by zero and the like. Passing limits::kRunBytes is a plain InvalidInput.
struct RuntimeError : InvalidInput {
  RuntimeError(Origin where, const std::string& message)
      : InvalidInput(where, rule::kRuntimeErrors, message) {}
};

struct OutOfSteps : std::runtime_error {
  OutOfSteps() : std::runtime_error("the run used up its steps") {}
};

// What became of the first assert, in file order, that does not hold.
struct Verdict {
  enum class Kind : uint8_t { Holds, Fails, Error };

  Kind kind = Kind::Holds;
  size_t assert_index = 0;  // in Program::asserts
  std::string name;         // the assert's, without the %
  std::string explanation;  // lines that show both values, or the runtime error's message
  Origin origin;            // the assert's, or that of the node that had the error

  bool holds() const { return kind == Kind::Holds; }
};

// One evaluation of a node, with the counters of the loops around it, outermost first.
struct Trip {
  struct Counter {
    std::string name;
    int32_t value;
  };

  std::vector<Counter> counters;
  Tensor value;
};

class Interpreter {
 public:
  // The program must be valid, and must outlive the interpreter. `watched` are the values, versions
  // or views that value_of and trace may be asked about.
  explicit Interpreter(const Program& program, NodeIds watched = {});
  explicit Interpreter(Program&& program, NodeIds watched = {});
  Interpreter(Interpreter&& other) noexcept;
  ~Interpreter();

  Verdict check_asserts(const RunInputs& inputs = {});

  // The rest throw RuntimeError.

  // In slot order: what a rendered kernel must leave behind.
  std::vector<Tensor> final_buffers(const RunInputs& inputs = {});
  // The program must have a %out.
  Tensor out(const RunInputs& inputs = {});
  // In a loop, the last trip's value. Zeros if the node never runs.
  Tensor value_of(NodeId watched, const RunInputs& inputs = {});
  // Calls `report` each time that the node is evaluated: once, unless it is in a loop.
  void trace(NodeId watched, const RunInputs& inputs, const std::function<void(Trip)>& report);

 private:
  struct Prepared;
  std::unique_ptr<Prepared> prepared_;
};

// What `buffer` holds before a run: its data=, its file, or zeros.
Bits initial_contents(const Program& program, NodeId buffer);

}  // namespace uir
