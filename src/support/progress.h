// A line on a terminal that shows a long job to be alive.
#pragma once

#include <string>
#include <thread>

namespace uir {

// While this lives, and once a second has passed, stderr shows `what` and the time so far. It shows
// nothing unless stderr is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(std::string what);

 private:
  std::jthread ticker_;
};

template <typename Job>
auto with_progress(std::string what, const Job& job) {
  const ProgressLine progress(std::move(what));
  return job();
}

}  // namespace uir
