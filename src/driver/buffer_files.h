// --load and --save, which give a buffer by its slot or by the name in its marks.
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
  std::string bytes_for(const Program& program, const Tensor& contents) const;
};

// These read the values that the options were given. They throw UsageError.
std::vector<BufferFile> files_to_load(const Program& program,
                                      const std::vector<std::string>& values);
std::vector<BufferFile> files_to_save(const Program& program,
                                      const std::vector<std::string>& values);

}  // namespace uir
