// --load SLOT=FILE and --save SLOT=FILE.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"
#include "run/tensor.h"

namespace uir {

// Raw bytes, or NumPy's format if the name ends in .npy.
struct BufferFile {
  size_t buffer;  // the position in Program::buffers
  std::string path;

  // Throws InvalidInput, at the buffer's statement, unless the file holds exactly its elements.
  Bits load(const Program& program) const;
  void save(const Tensor& contents) const;
};

// Reads the values that were given to `option`. Throws UsageError.
std::vector<BufferFile> buffer_files(const Program& program, std::string_view option,
                                     const std::vector<std::string>& values);

}  // namespace uir
