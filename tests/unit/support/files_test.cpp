// The edge of the size limit, which is too dear to reach at its real size.
#include "support/files.h"

#include <gtest/gtest.h>

#include "support/scratch.h"

namespace uir {
namespace {

TEST(ReadFile, TakesAFileAtTheLimitAndNoLonger) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/four";
  write_file(path, "abcd");
  EXPECT_EQ(read_file(path, 4), "abcd");
  EXPECT_THROW(read_file(path, 3), FileError);
}

TEST(ReadFile, StopsAStreamThatHasNoEnd) {
  EXPECT_THROW(read_file("/dev/zero", 1 << 20), FileError);
}

}  // namespace
}  // namespace uir
