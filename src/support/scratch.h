// A folder for files that are needed only for a while.
#pragma once

#include <string>

#include "support/interrupts.h"

namespace uir {

// It is removed with all that it holds, also on an interrupt. Making one throws FileError.
class ScratchFolder {
 public:
  // In $TMPDIR, or else /tmp.
  ScratchFolder();
  explicit ScratchFolder(const std::string& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  OnInterrupt remover_;
};

}  // namespace uir
