// A copy of a test, with its data files, for another program to read.
#pragma once

#include <string>
#include <string_view>

#include "lang/text/input.h"
#include "support/scratch.h"

namespace uir {

class TestFolder {
 public:
  explicit TestFolder(const Input& test);

  // As with the course's grader, the name gives nothing away.
  std::string test_path() const { return folder_.path() + "/case.uir"; }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  ScratchFolder folder_;
};

}  // namespace uir
